package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;

import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.ffi.Field;
import org.jmca.spi.job.NativeFunction;

/** Keeps a pool's buffers posted to a shared receive queue or to a queue pair. For progress context. */
public final class ReceiveQueue {
    private final Device device;
    private final NativeFunction post;
    final long handle;
    private final BufferPool pool;
    private final int kind;
    private final int owner;
    private final MemorySegment request;
    private final MemorySegment element;
    private final MemorySegment badRequest;

    /** Posts every buffer, with {@link WorkId}s of that kind and owner. */
    ReceiveQueue(Device device, Field post, long handle, BufferPool pool, int kind, int owner) {
        this.device = device;
        this.post = device.function(post);
        this.handle = handle;
        this.pool = pool;
        this.kind = kind;
        this.owner = owner;
        request = RECV_WR.allocate(device.arena);
        element = SGE.allocate(device.arena);
        badRequest = device.arena.allocate(Long.BYTES, Long.BYTES);
        RECV_WR_SG_LIST.set(request, element.address());
        RECV_WR_NUM_SGE.set(request, 1);
        SGE_LENGTH.set(element, pool.size);
        SGE_LKEY.set(element, pool.localKey);
        for (int slot = 0; slot < pool.count(); slot++) {
            post(slot);
        }
    }

    public void post(int slot) {
        RECV_WR_ID.set(request, WorkId.of(kind, owner, slot));
        SGE_ADDR.set(element, pool.address(slot));
        device.check("post a receive", post.invoke(handle, request.address(), badRequest.address(), 0));
    }
}
