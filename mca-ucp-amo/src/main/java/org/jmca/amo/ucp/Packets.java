package org.jmca.amo.ucp;

import java.util.List;
import java.util.Locale;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.Heap;
import org.jspecify.annotations.Nullable;

/**
 * The software protocol's messages.
 *
 * <pre>
 * kind        a                        b              c         d               payload
 * REQUEST     id:48 size:8 opcode:8    heap location  operand   expected value
 * REPLY       id                       old value
 * ERROR       id                       fault
 * RUN         id:48 size:8 opcode:8    heap location                            operands, then any expected values
 * INDEXED     id:48 size:8 opcode:8    heap location                            pairs of longs: index and operand
 * OLD_VALUES  id                                                                the elements that a RUN found
 * </pre>
 *
 * A request whose id is {@link #POSTED} gets no reply: its lane's next marker vouches for it. INDEXED is always
 * posted.
 */
final class Packets {
    static final int REQUEST = 0;
    static final int REPLY = 1;
    static final int ERROR = 2;
    static final int RUN = 3;
    static final int INDEXED = 4;
    static final int OLD_VALUES = 5;

    /** The longest payload. */
    static final int MAX_PAYLOAD = 128 << 10;

    static final int ADD = 0;
    static final int AND = 1;
    static final int OR = 2;
    static final int XOR = 3;
    static final int SWAP = 4;
    static final int COMPARE_SWAP = 5;
    static final int READ = 6;

    // An Update's opcode is one of these plus its kind's place in KINDS.
    private static final int INTEGER_UPDATE = 16;
    private static final int FLOATING_UPDATE = 32;

    static final int NO_FAULT = 0;
    static final int BAD_SEGMENT = 1;
    static final int BAD_OFFSET = 2;
    static final int BAD_ALIGNMENT = 3;
    static final int BAD_SIZE = 4;
    static final int BAD_OPCODE = 5;
    static final int BAD_MESSAGE = 6;
    static final int DEVICE_ONLY = 7;

    static final long POSTED = 0;

    private static final List<AtomicOp> OPERATIONS =
            List.of(AtomicOp.ADD, AtomicOp.AND, AtomicOp.OR, AtomicOp.XOR, AtomicOp.SWAP);
    private static final List<Update.Kind> KINDS = List.of(Update.Kind.values());
    private static final List<String> OPCODE_NAMES = List.of("add", "and", "or", "xor", "swap", "cswap", "read");
    private static final List<String> FAULTS = List.of(
            "no fault",
            "no such segment",
            "the offset is outside the segment",
            "the offset is not aligned to the operand",
            "the operand has neither 4 nor 8 bytes",
            "no such operation",
            "the message is malformed",
            "64-bit atomics belong to the adapter in this job");

    private Packets() {}

    static long header(long id, int size, int opcode) {
        return id << 16 | (long) size << 8 | opcode;
    }

    static long id(long header) {
        return header >>> 16;
    }

    static int size(long header) {
        return (int) (header >>> 8) & 0xff;
    }

    static int opcode(long header) {
        return (int) header & 0xff;
    }

    static int opcodeOf(AtomicOp op) {
        return OPERATIONS.indexOf(op);
    }

    /** For the opcodes up to {@link #SWAP}. */
    static AtomicOp operationOf(int opcode) {
        return OPERATIONS.get(opcode);
    }

    static int opcodeOf(Update update) {
        return (update.type().isFloating() ? FLOATING_UPDATE : INTEGER_UPDATE) + KINDS.indexOf(update.kind());
    }

    /** The update that an opcode means for elements of 4 or 8 bytes, if it means one. */
    static @Nullable Update updateOf(int opcode, int size) {
        boolean floating = opcode >= FLOATING_UPDATE;
        int place = opcode - (floating ? FLOATING_UPDATE : INTEGER_UPDATE);
        if (place < 0 || place >= KINDS.size()) {
            return null;
        }
        ElementType wide = floating ? ElementType.DOUBLE : ElementType.LONG;
        ElementType narrow = floating ? ElementType.FLOAT : ElementType.INT;
        ElementType type = size == Long.BYTES ? wide : narrow;
        return Update.exists(type, KINDS.get(place)) ? new Update(type, KINDS.get(place)) : null;
    }

    static String describeFault(long fault) {
        return nameIn(FAULTS, fault, "fault ");
    }

    /** One line about any message, however corrupt. */
    static String dump(int kind, long a, long b, long c, long d) {
        return switch (kind) {
            case REQUEST ->
                "ATOMIC_REQ " + describe(a, b) + " " + hex(c) + (opcode(a) == COMPARE_SWAP ? " if " + hex(d) : "");
            case RUN -> "ATOMIC_RUN " + describe(a, b);
            case INDEXED -> "ATOMIC_INDEXED " + describe(a, b);
            case OLD_VALUES -> "ATOMIC_OLD [id " + a + "]";
            case REPLY -> "ATOMIC_REP [id " + a + "] " + hex(b);
            case ERROR -> "ATOMIC_ERR [id " + a + "] " + describeFault(b);
            default -> "UNKNOWN [kind " + kind + "]";
        };
    }

    private static String describe(long header, long location) {
        Update update = updateOf(opcode(header), size(header));
        String op = update == null
                ? nameIn(OPCODE_NAMES, opcode(header), "")
                : (update.type() + "_" + update.kind()).toLowerCase(Locale.ROOT);
        return "[id " + id(header) + " op " + op + " size " + size(header) + " segment " + Heap.segmentOf(location)
                + " offset " + Heap.offsetOf(location) + "]";
    }

    private static String nameIn(List<String> names, long code, String prefix) {
        return code >= 0 && code < names.size() ? names.get((int) code) : prefix + code;
    }

    private static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }
}
