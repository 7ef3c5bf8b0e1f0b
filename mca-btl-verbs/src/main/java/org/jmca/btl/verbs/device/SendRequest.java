package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.NativeFunction;

/** A queue pair's one work request, filled in anew for each operation: posting copies it. One thread at a time. */
public final class SendRequest {
    private final Device device;
    private final NativeFunction post;
    private final long queuePair;
    private final MemorySegment request;
    private final MemorySegment element;
    private final MemorySegment badRequest;

    public SendRequest(Device device, long queuePair) {
        this.device = device;
        this.queuePair = queuePair;
        post = device.function(CONTEXT_POST_SEND);
        request = SEND_WR.allocate(device.arena);
        element = SGE.allocate(device.arena);
        badRequest = device.arena.allocate(Long.BYTES, Long.BYTES);
        SEND_WR_SG_LIST.set(request, element.address());
    }

    public void local(long address, int length, int key) {
        // To some adapters an element of length 0 means 2 GiB.
        SEND_WR_NUM_SGE.set(request, length == 0 ? 0 : 1);
        SGE_ADDR.set(element, address);
        SGE_LENGTH.set(element, length);
        SGE_LKEY.set(element, key);
    }

    public void remote(long address, int key) {
        SEND_WR_RDMA_ADDR.set(request, address);
        SEND_WR_RDMA_RKEY.set(request, key);
    }

    public void atomic(long address, int key, long compareOrAdd, long swap) {
        SEND_WR_ATOMIC_ADDR.set(request, address);
        SEND_WR_COMPARE_ADD.set(request, compareOrAdd);
        SEND_WR_SWAP.set(request, swap);
        SEND_WR_ATOMIC_RKEY.set(request, key);
    }

    public void immediate(int value) {
        SEND_WR_IMM_DATA.set(request, value);
    }

    public void datagram(long addressHandle, int remotePair, int queueKey) {
        SEND_WR_UD_AH.set(request, addressHandle);
        SEND_WR_UD_QPN.set(request, remotePair);
        SEND_WR_UD_QKEY.set(request, queueKey);
    }

    public void post(long id, int opcode, int flags) {
        SEND_WR_ID.set(request, id);
        SEND_WR_OPCODE.set(request, opcode);
        SEND_WR_FLAGS.set(request, flags);
        device.check("post a request", post.invoke(queuePair, request.address(), badRequest.address(), 0));
    }
}
