package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Segment;
import org.jspecify.annotations.Nullable;

/** A device that is ready for traffic: what all its ports and connections share. */
public final class Adapter {
    private static final int READ_WRITE = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;

    public final Device device;
    public final QueueSizes sizes;
    public final Buffers buffers;
    public final CompletionQueue completions;
    public final ReceiveQueue receives;
    /** A scratch word, which is the remote address of peers' flush reads and keepalive writes. */
    public final Device.Region target;

    private final AtomicReferenceArray<Device.@Nullable Region> segments =
            new AtomicReferenceArray<>(Heap.MAX_SEGMENTS);

    Adapter(Device device, Settings settings) {
        if (device.limits.sharedReceives() == 0) {
            throw new VerbsException(device.name + " has no shared receive queues");
        }
        this.device = device;
        device.onClose(this::withdrawAll);
        sizes = QueueSizes.fit(settings, device.limits);
        buffers = new Buffers(device, sizes, settings);
        target = device.pin("buffers", device.arena.allocate(Long.BYTES, Long.BYTES), READ_WRITE);
        completions = new CompletionQueue(device, sizes.completions());
        receives = new ReceiveQueue(device, CONTEXT_POST_SRQ_RECV, sharedQueue(), buffers.receives, WorkId.MESSAGE, 0);
    }

    private long sharedQueue() {
        MemorySegment attributes = SRQ_INIT.allocate(device.arena);
        SRQ_INIT_MAX_WR.set(attributes, sizes.receives());
        SRQ_INIT_MAX_SGE.set(attributes, 1);
        return device.create(
                "create a shared receive queue",
                DEVICE_ATTR_MAX_SRQ,
                () -> device.verbs.ibv_create_srq(device.domain, attributes.address()),
                device.verbs::ibv_destroy_srq);
    }

    /** What peers may do to this PE's heap through this device. */
    int access() {
        return READ_WRITE | (device.limits.hasAtomics() ? IBV_ACCESS_REMOTE_ATOMIC : 0);
    }

    public void expose(Segment segment) {
        segments.set(
                segment.id(),
                device.register("symmetric memory", segment.shared().memory(), access()));
    }

    public void withdraw(int segment) {
        Device.Region region = segments.getAndSet(segment, null);
        if (region != null) {
            device.deregister("symmetric memory", region);
        }
    }

    private void withdrawAll() {
        for (int segment = 0; segment < Heap.MAX_SEGMENTS; segment++) {
            Device.Region region = segments.getAndSet(segment, null);
            if (region != null) {
                device.discard(region);
            }
        }
    }

    /** A heap segment's registration. It is null for an id that has none, also one out of range. */
    public Device.@Nullable Region segment(long id) {
        return id >= 0 && id < Heap.MAX_SEGMENTS ? segments.get((int) id) : null;
    }
}
