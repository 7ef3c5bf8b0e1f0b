package org.jmca.btl.sm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.btl.Receiver;

/**
 * The messages from one PE to another: one writer and one reader, each in a process of its own.
 *
 * <pre>
 * ring:    | bytes read so far (128 bytes) | records ...                      |
 * record:  | tag, length + 1 | a | b | c | d | payload | padding to 64 bytes  |
 * </pre>
 *
 * The reader polls the first word of the next record, so a short message costs it one cache line. The writer zeroes
 * that word beforehand and writes it last: a writer that dies leaves no part of a message.
 */
final class Ring {
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final long READ = 0;
    private static final int RECORDS = Inbox.SPACING;
    private static final int HEADER = 5 * Long.BYTES;
    private static final int ALIGNMENT = 64;
    private static final long EMPTY = 0;
    private static final long WRAP = -1;
    private static final int NOWHERE = -1;

    /** Longer transfers go in pieces, which stay in cache and are read while the next are written. */
    private static final int LONGEST_PAYLOAD = 32 << 10;

    private Ring() {}

    /** The bytes that a ring with this much room for records takes. */
    static long footprint(int capacity) {
        return RECORDS + (long) capacity;
    }

    static int maxPayload(int capacity) {
        return Math.min(capacity / 4, LONGEST_PAYLOAD);
    }

    private static int recordSize(int length) {
        return (HEADER + length + ALIGNMENT - 1) & -ALIGNMENT;
    }

    /** The sending end. Callers take turns. */
    static final class Writer {
        private final MemorySegment ring;
        private final int capacity;
        private int at;
        private long written;
        private long readWhenLastSeen;
        private int clearedAhead = NOWHERE;

        Writer(MemorySegment ring) {
            this.ring = ring;
            this.capacity = (int) ring.byteSize() - RECORDS;
        }

        boolean tryWrite(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
            if (length < 0 || length > maxPayload(capacity)) {
                throw new IllegalArgumentException(
                        "a payload has 0 to " + maxPayload(capacity) + " bytes, not " + length);
            }
            int size = recordSize(length);
            int skipped = at + size > capacity ? capacity - at : 0;
            if (!hasRoom(skipped + size + ALIGNMENT)) {
                return false;
            }
            int start = skipped == 0 ? at : 0;
            int next = start + size == capacity ? 0 : start + size;
            long record = (long) RECORDS + start;
            // A cache miss between two stores to the record's line would let the polling reader take that line back.
            if (next != clearedAhead) {
                ring.set(JAVA_LONG, RECORDS + next, EMPTY);
            }
            clearedAhead = NOWHERE;
            if (length > 0) {
                MemorySegment.copy(payload, offset, ring, record + HEADER, length);
            }
            ring.set(JAVA_LONG, record + 8, a);
            ring.set(JAVA_LONG, record + 16, b);
            ring.set(JAVA_LONG, record + 24, c);
            ring.set(JAVA_LONG, record + 32, d);
            LONG.setRelease(ring, record, ((long) tag << 32) | (length + 1));
            if (skipped != 0) {
                LONG.setRelease(ring, (long) RECORDS + at, WRAP);
            }
            at = next;
            written += skipped + size;
            if (size == ALIGNMENT) {
                clearAhead();
            }
            return true;
        }

        /** Zeroes the word behind the next record, in case that is short too, while the reader is busy with this one. */
        private void clearAhead() {
            if (written + 2 * ALIGNMENT - readWhenLastSeen <= capacity) {
                clearedAhead = at + ALIGNMENT == capacity ? 0 : at + ALIGNMENT;
                ring.set(JAVA_LONG, RECORDS + clearedAhead, EMPTY);
            }
        }

        private boolean hasRoom(int bytes) {
            if (written + bytes - readWhenLastSeen <= capacity) {
                return true;
            }
            readWhenLastSeen = (long) LONG.getAcquire(ring, READ);
            return written + bytes - readWhenLastSeen <= capacity;
        }
    }

    /** The receiving end, for progress context. */
    static final class Reader {
        private final MemorySegment ring;
        private final int capacity;
        private final int source;
        private int at;
        private long read;

        @SuppressWarnings("UnusedVariable") // It keeps the JIT from dropping a load.
        private long lookAhead;

        Reader(MemorySegment ring, int source) {
            this.ring = ring;
            this.capacity = (int) ring.byteSize() - RECORDS;
            this.source = source;
        }

        int source() {
            return source;
        }

        boolean hasMessage() {
            if (nextWord() != EMPTY) {
                return true;
            }
            // After a short message, read looks at the line behind it. Fetching that now takes a miss off its way.
            lookAhead = (long) LONG.getOpaque(ring, (long) RECORDS + (at + ALIGNMENT == capacity ? 0 : at + ALIGNMENT));
            return false;
        }

        /**
         * Delivers all that was in the ring when the call began, and at most one ringful.
         *
         * @return the number of records taken
         * @throws CorruptException if no writer can have written what it finds
         */
        int read(Receiver receiver) throws CorruptException {
            int count = 0;
            long limit = read + capacity;
            for (long word; read < limit && (word = nextWord()) != EMPTY; count++) {
                if (word == WRAP && at != 0) {
                    advance(capacity - at);
                } else {
                    deliver(word, receiver);
                }
                LONG.setRelease(ring, READ, read);
            }
            return count;
        }

        private void deliver(long word, Receiver receiver) throws CorruptException {
            int length = (int) word - 1;
            if (length < 0 || length > maxPayload(capacity) || at + recordSize(length) > capacity) {
                throw new CorruptException(length);
            }
            long record = (long) RECORDS + at;
            advance(recordSize(length));
            receiver.receive(
                    source,
                    (int) (word >> 32),
                    ring.get(JAVA_LONG, record + 8),
                    ring.get(JAVA_LONG, record + 16),
                    ring.get(JAVA_LONG, record + 24),
                    ring.get(JAVA_LONG, record + 32),
                    ring,
                    record + HEADER,
                    length);
        }

        private long nextWord() {
            return (long) LONG.getAcquire(ring, (long) RECORDS + at);
        }

        private void advance(int bytes) {
            read += bytes;
            at = at + bytes == capacity ? 0 : at + bytes;
        }
    }

    /** Something other than a writer has written to a ring. */
    static final class CorruptException extends Exception {
        private static final long serialVersionUID = 1;

        CorruptException(int length) {
            super("its shared-memory ring is corrupt: a message claims " + length + " bytes");
        }
    }
}
