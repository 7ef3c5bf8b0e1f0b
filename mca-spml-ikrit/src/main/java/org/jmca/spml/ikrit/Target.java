package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.job.Heap;

/** Checks and carries out the puts, gets and markers that arrive, in progress context. */
final class Target {
    private final Services services;
    private final Heap heap;
    private final Channel channel;
    private final int myPe;
    // The lanes that were told of a refusal since their last marker. Telling each once bounds the pending queue.
    private final Set<LaneId> told = new HashSet<>();

    private record LaneId(int origin, long farPe) {}

    Target(Services services) {
        this.services = services;
        this.heap = services.heap();
        this.channel = services.channel();
        this.myPe = services.job().myPe();
    }

    /** Returns what is wrong with a PUT, PUT_VALUE or MARK. Every PE's heap has the same segments. */
    int check(int kind, long location, long c, long shape, int length) {
        if (kind == Wire.MARK) {
            return length == 0 ? Wire.NO_FAULT : Wire.BAD_SHAPE;
        }
        boolean single = kind == Wire.PUT_VALUE;
        if (single ? length != 0 || Wire.length(shape) != Wire.width(shape) : Wire.length(shape) != length) {
            return Wire.BAD_SHAPE;
        }
        return Wire.check(heap.segment(Heap.segmentOf(location)), location, single ? 0 : c, shape);
    }

    /**
     * Takes a PUT, PUT_VALUE or MARK for this PE's heap or, as a relay, for one that it maps.
     *
     * @param farPe the final target if a relay is involved, else {@link Wire#DIRECT}
     */
    void accept(int origin, long farPe, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
        int fault = check(kind, b, c, d, length);
        if (fault != Wire.NO_FAULT) {
            refuse(origin, farPe, fault);
        } else if (kind == Wire.MARK) {
            forgetRefusal(origin, farPe);
            VarHandle.fullFence();
            channel.post(origin, Wire.MARKED, farPe, b, 0, 0);
        } else {
            store(segmentOn(farPe, Heap.segmentOf(b)), kind, Heap.offsetOf(b), c, Wire.width(d), buffer, at, length);
        }
    }

    private MemorySegment segmentOn(long farPe, int id) {
        return farPe == Wire.DIRECT || farPe == myPe
                ? Objects.requireNonNull(heap.segment(id))
                : services.network().map((int) farPe, id);
    }

    private static void store(
            MemorySegment memory, int kind, long offset, long c, int width, MemorySegment buffer, long at, int length) {
        // What the origin's fence put in order must become visible in that order.
        VarHandle.releaseFence();
        if (kind == Wire.PUT_VALUE) {
            Elements.store(memory, offset, c, width);
        } else if (c == 0) {
            MemorySegment.copy(buffer, at, memory, offset, length);
        } else {
            Elements.scatter(buffer, at, length, memory, offset, c, width);
        }
    }

    /** Tells the origin that a message without a reply was bad, so that its next {@code quiet} throws. */
    void refuse(int origin, long farPe, int fault) {
        if (told.add(new LaneId(origin, farPe))) {
            channel.post(origin, Wire.REFUSED, farPe, fault, 0, 0);
        }
    }

    private void forgetRefusal(int origin, long farPe) {
        if (!told.isEmpty()) {
            told.remove(new LaneId(origin, farPe));
        }
    }

    void onGetValue(int source, long request, long location, long shape) {
        MemorySegment memory = heap.segment(Heap.segmentOf(location));
        int width = Wire.width(shape);
        int fault = Wire.length(shape) == width ? Wire.check(memory, location, 0, shape) : Wire.BAD_SHAPE;
        if (memory == null || fault != Wire.NO_FAULT) {
            channel.post(source, Wire.GET_REFUSED, request, fault, 0, 0);
        } else {
            channel.post(source, Wire.VALUE, request, Elements.load(memory, Heap.offsetOf(location), width), 0, 0);
        }
    }

    void onGet(int source, long request, long location, long stride, long shape) {
        MemorySegment memory = heap.segment(Heap.segmentOf(location));
        int length = Wire.length(shape);
        int limit = Math.min(services.network().endpoint(source).maxPayload(), stride == 0 ? length : Wire.MAX_PACKED);
        int fault = length <= limit ? Wire.check(memory, location, stride, shape) : Wire.BAD_SHAPE;
        if (memory == null || fault != Wire.NO_FAULT) {
            channel.post(source, Wire.GET_REFUSED, request, fault, 0, 0);
        } else if (stride == 0) {
            // Copied, never lent: a socket may stop reading in the middle of an element that then changes.
            channel.post(source, Wire.DATA, request, 0, 0, 0, memory, Heap.offsetOf(location), length);
        } else {
            MemorySegment packed = Elements.allocate(length);
            Elements.gather(memory, Heap.offsetOf(location), stride, packed, Wire.width(shape));
            channel.post(source, Wire.DATA, request, 0, 0, 0, packed, 0, length);
        }
    }
}
