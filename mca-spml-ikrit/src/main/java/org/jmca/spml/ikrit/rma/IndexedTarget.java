package org.jmca.spml.ikrit.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.spi.job.Heap;
import org.jmca.spi.spml.IndexedAccess;

/** Checks and carries out the gathers and scatters that arrive, in progress context. */
public final class IndexedTarget {
    private final RmaServices services;

    /** The current message's payload. It grows as needed, since many programs never gather. */
    private long[] words = {};

    public IndexedTarget(RmaServices services) {
        this.services = services;
    }

    public void onGather(int source, long request, long location, long width, MemorySegment data, long at, int length) {
        int fault = serve(Wire.GATHER, location, width, data, at, length);
        if (fault == Wire.NO_FAULT) {
            services.channel().postCopy(source, Wire.DATA, request, 0, 0, 0, MemorySegment.ofArray(words), length);
        } else {
            services.channel().post(source, Wire.GET_REFUSED, request, fault, 0, 0);
        }
    }

    public void onScatter(int source, long location, long width, MemorySegment data, long at, int length) {
        int fault = serve(Wire.SCATTER, location, width, data, at, length);
        if (fault != Wire.NO_FAULT) {
            services.lanes().refuse(source, services.job().myPe(), "a scatter: " + Wire.describeFault(fault));
        }
    }

    /** Returns the fault. */
    private int serve(int kind, long location, long width, MemorySegment data, long at, int length) {
        int itemBytes = kind == Wire.GATHER ? Long.BYTES : 2 * Long.BYTES;
        if (length == 0 || length > Wire.MAX_INDEXED || length % itemBytes != 0 || width < 1 || width > Long.BYTES) {
            return Wire.BAD_SHAPE;
        }
        MemorySegment segment = services.heap().segment(Heap.segmentOf(location));
        int fault = Wire.check(segment, location, 0, Wire.shape((int) width, (int) width));
        if (fault != Wire.NO_FAULT) {
            return fault;
        }
        copyPayload(data, at, length / Long.BYTES);
        MemorySegment array = Objects.requireNonNull(segment).asSlice(Heap.offsetOf(location));
        try {
            if (kind == Wire.GATHER) {
                IndexedAccess.gather(array, (int) width, words, 0, length / itemBytes);
            } else {
                IndexedAccess.scatter(array, (int) width, words, 0, length / itemBytes);
            }
            return Wire.NO_FAULT;
        } catch (IndexOutOfBoundsException outside) {
            return Wire.BAD_RANGE;
        }
    }

    private void copyPayload(MemorySegment data, long at, int count) {
        if (words.length < count) {
            words = new long[Math.min(2 * count, Wire.MAX_INDEXED / Long.BYTES)];
        }
        MemorySegment.copy(data, JAVA_LONG_UNALIGNED, at, words, 0, count);
    }
}
