package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.job.Heap;

/** Checks and carries out the puts, gets and markers that arrive, in progress context. */
public final class RmaTarget {
    private final RmaServices services;
    private final Heap heap;
    private final Channel channel;
    private final int myPe;

    public RmaTarget(RmaServices services) {
        this.services = services;
        this.heap = services.heap();
        this.channel = services.channel();
        this.myPe = services.job().myPe();
    }

    /** Returns what is wrong with a PUT, PUT_VALUE or MARK. Every PE's heap has the same segments. */
    public int check(int kind, long location, long c, long shape, int length) {
        if (kind == Wire.MARK) {
            return length == 0 ? Wire.NO_FAULT : Wire.BAD_SHAPE;
        }
        boolean single = kind == Wire.PUT_VALUE;
        if (single ? length != 0 || Wire.length(shape) != Wire.width(shape) : Wire.length(shape) != length) {
            return Wire.BAD_SHAPE;
        }
        return Wire.check(heap.segment(Heap.segmentOf(location)), location, single ? 0 : c, shape);
    }

    /** Takes a PUT, PUT_VALUE or MARK for this PE or, as a relay, for one that it maps. */
    public void accept(
            int origin, int target, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
        int fault = check(kind, b, c, d, length);
        if (fault != Wire.NO_FAULT) {
            refuse(origin, target, fault);
        } else if (kind == Wire.MARK) {
            services.lanes().answer(origin, target, b, c);
        } else {
            store(segmentOn(target, Heap.segmentOf(b)), kind, Heap.offsetOf(b), c, Wire.width(d), buffer, at, length);
        }
    }

    private MemorySegment segmentOn(int target, int id) {
        return target == myPe
                ? Objects.requireNonNull(heap.segment(id))
                : services.network().map(target, id);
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

    /** Tells the origin that a put was bad, so that its next {@code quiet} throws. */
    public void refuse(int origin, int target, long fault) {
        services.lanes().refuse(origin, target, "a put: " + Wire.describeFault(fault));
    }

    public void onGetValue(int source, long request, long location, long shape) {
        MemorySegment memory = heap.segment(Heap.segmentOf(location));
        int width = Wire.width(shape);
        int fault = Wire.length(shape) == width ? Wire.check(memory, location, 0, shape) : Wire.BAD_SHAPE;
        if (memory == null || fault != Wire.NO_FAULT) {
            channel.post(source, Wire.GET_REFUSED, request, fault, 0, 0);
        } else {
            channel.post(source, Wire.VALUE, request, Elements.load(memory, Heap.offsetOf(location), width), 0, 0);
        }
    }

    public void onGet(int source, long request, long location, long stride, long shape) {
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
