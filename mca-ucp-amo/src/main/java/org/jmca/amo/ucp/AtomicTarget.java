package org.jmca.amo.ucp;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.Update;
import org.jmca.spi.job.Heap;

/** Checks and carries out the requests that arrive, in progress context. */
final class AtomicTarget {
    private final Heap heap;
    private final boolean deviceMode;

    /** A run's old values, or the pairs of an INDEXED. It grows as needed, since many programs send neither. */
    private long[] scratch = {};

    AtomicTarget(Heap heap, boolean deviceMode) {
        this.heap = heap;
        this.deviceMode = deviceMode;
    }

    /** Returns what is wrong with a REQUEST, or {@link Packets#NO_FAULT}. */
    int check(long header, long location) {
        int lastPlain = Packets.id(header) == Packets.POSTED ? Packets.SWAP : Packets.READ;
        boolean known = Packets.opcode(header) <= lastPlain || isUpdate(header);
        return check(header, known, location, Packets.size(header));
    }

    /** Carries out a REQUEST that has no fault, and returns the old value. */
    long execute(long header, long location, long operand, long expected) {
        MemorySegment memory = segmentOf(location);
        long offset = Heap.offsetOf(location);
        boolean wide = Packets.size(header) == Long.BYTES;
        int opcode = Packets.opcode(header);
        if (opcode <= Packets.SWAP) {
            AtomicOp op = Packets.operationOf(opcode);
            return wide ? op.fetchLong(memory, offset, operand) : op.fetchInt(memory, offset, (int) operand);
        }
        if (opcode == Packets.READ) {
            return Cpu.read(memory, offset, wide);
        }
        if (opcode == Packets.COMPARE_SWAP) {
            return Cpu.compareAndExchange(memory, offset, wide, expected, operand);
        }
        return updateOf(header).fetch(memory, offset, operand);
    }

    /** Returns what is wrong with a RUN whose payload has that length. */
    int checkRun(long header, long location, int length) {
        boolean compares = Packets.opcode(header) == Packets.COMPARE_SWAP;
        int fault = check(header, compares || isUpdate(header), location, compares ? length / 2 : length);
        int payloadPerElement = (compares ? 2 : 1) * Packets.size(header);
        return fault != Packets.NO_FAULT || holdsWhole(length, payloadPerElement) ? fault : Packets.BAD_MESSAGE;
    }

    /** Carries out a RUN that has no fault, and returns how many bytes of {@link #oldValues} it has filled. */
    int executeRun(long header, long location, MemorySegment payload, long at, int length) {
        MemorySegment memory = segmentOf(location);
        long offset = Heap.offsetOf(location);
        int size = Packets.size(header);
        boolean wide = size == Long.BYTES;
        Update update = Packets.updateOf(Packets.opcode(header), size);
        int bytes = update == null ? length / 2 : length;
        reserve(bytes);
        MemorySegment oldValues = oldValues();
        for (long done = 0; done < bytes; done += size) {
            long operand = load(payload, at + done, wide);
            long old = update != null
                    ? update.fetch(memory, offset + done, operand)
                    : Cpu.compareAndExchange(
                            memory, offset + done, wide, load(payload, at + bytes + done, wide), operand);
            if (wide) {
                oldValues.set(JAVA_LONG_UNALIGNED, done, old);
            } else {
                oldValues.set(JAVA_INT_UNALIGNED, done, (int) old);
            }
        }
        return bytes;
    }

    /** What the latest run found, until the next request. */
    MemorySegment oldValues() {
        return MemorySegment.ofArray(scratch);
    }

    /** Checks and carries out an INDEXED, and returns its fault. The pairs before a bad index take effect. */
    int executeIndexed(long header, long location, MemorySegment payload, long at, int length) {
        int fault = check(header, isUpdate(header), location, Packets.size(header));
        if (fault != Packets.NO_FAULT) {
            return fault;
        }
        if (Packets.id(header) != Packets.POSTED || !holdsWhole(length, 2 * Long.BYTES)) {
            return Packets.BAD_MESSAGE;
        }
        reserve(length);
        int words = length / Long.BYTES;
        MemorySegment.copy(payload, JAVA_LONG_UNALIGNED, at, scratch, 0, words);
        try {
            updateOf(header).applyAll(segmentOf(location).asSlice(Heap.offsetOf(location)), scratch, 0, words / 2);
            return Packets.NO_FAULT;
        } catch (IndexOutOfBoundsException outside) {
            return Packets.BAD_OFFSET;
        }
    }

    private int check(long header, boolean knownOpcode, long location, int bytes) {
        int size = Packets.size(header);
        if (size != Integer.BYTES && size != Long.BYTES) {
            return Packets.BAD_SIZE;
        }
        if (!knownOpcode) {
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
        if (offset < 0 || offset > memory.byteSize() - bytes) {
            return Packets.BAD_OFFSET;
        }
        return (offset & (size - 1)) == 0 ? Packets.NO_FAULT : Packets.BAD_ALIGNMENT;
    }

    private MemorySegment segmentOf(long location) {
        return Objects.requireNonNull(heap.segment(Heap.segmentOf(location)));
    }

    private void reserve(int bytes) {
        int words = Math.ceilDiv(bytes, Long.BYTES);
        if (scratch.length < words) {
            scratch = new long[Math.min(2 * words, Packets.MAX_PAYLOAD / Long.BYTES)];
        }
    }

    private static boolean holdsWhole(int length, int itemBytes) {
        return length > 0 && length <= Packets.MAX_PAYLOAD && length % itemBytes == 0;
    }

    private static boolean isUpdate(long header) {
        return Packets.updateOf(Packets.opcode(header), Packets.size(header)) != null;
    }

    private static Update updateOf(long header) {
        return Objects.requireNonNull(Packets.updateOf(Packets.opcode(header), Packets.size(header)));
    }

    private static long load(MemorySegment payload, long at, boolean wide) {
        return wide ? payload.get(JAVA_LONG_UNALIGNED, at) : payload.get(JAVA_INT_UNALIGNED, at);
    }
}
