package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.job.Heap;

/** Checks and carries out the requests that arrive, in progress context. */
final class AtomicTarget {
    private final Heap heap;
    private final boolean deviceMode;

    AtomicTarget(Heap heap, boolean deviceMode) {
        this.heap = heap;
        this.deviceMode = deviceMode;
    }

    /** Returns what is wrong with a request, or {@link Packets#NO_FAULT}. */
    int check(long header, long location) {
        int size = Packets.size(header);
        if (size != Integer.BYTES && size != Long.BYTES) {
            return Packets.BAD_SIZE;
        }
        if (Packets.opcode(header) > (Packets.id(header) == Packets.POSTED ? Packets.SWAP : Packets.READ)) {
            return Packets.BAD_OPCODE;
        }
        if (deviceMode && size == Long.BYTES) {
            return Packets.DEVICE_ONLY;
        }
        MemorySegment memory = heap.segment(Heap.segmentOf(location));
        if (memory == null) {
            return Packets.BAD_SEGMENT;
        }
        long offset = Heap.offsetOf(location);
        if (offset < 0 || offset > memory.byteSize() - size) {
            return Packets.BAD_OFFSET;
        }
        return (offset & (size - 1)) == 0 ? Packets.NO_FAULT : Packets.BAD_ALIGNMENT;
    }

    /** Carries out a request that has no fault, and returns the old value. */
    long execute(long header, long location, long operand, long expected) {
        MemorySegment memory = Objects.requireNonNull(heap.segment(Heap.segmentOf(location)));
        long offset = Heap.offsetOf(location);
        boolean wide = Packets.size(header) == Long.BYTES;
        int opcode = Packets.opcode(header);
        if (opcode == Packets.READ) {
            return Cpu.read(memory, offset, wide);
        }
        if (opcode == Packets.COMPARE_SWAP) {
            return Cpu.compareAndExchange(memory, offset, wide, expected, operand);
        }
        AtomicOp op = Packets.operationOf(opcode);
        return wide ? op.fetchLong(memory, offset, operand) : op.fetchInt(memory, offset, (int) operand);
    }
}
