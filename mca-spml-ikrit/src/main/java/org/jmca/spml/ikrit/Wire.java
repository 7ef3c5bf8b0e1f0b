package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.spi.job.Heap;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of active message, and their four words. A <em>location</em> is one of the {@link Heap}. A <em>shape</em>
 * is an element width and a length in bytes. A stride of 0 means that the bytes are contiguous.
 *
 * <pre>
 * kind          a        b         c       d       payload
 * PUT           far PE   location  stride  shape   the elements
 * PUT_VALUE     far PE   location  value   shape
 * MARK          far PE   ticket
 * MARKED        far PE   ticket
 * REFUSED       far PE   fault
 * GET           request  location  stride  shape
 * GET_VALUE     request  location          shape
 * DATA          request                            the request's next bytes
 * VALUE         request  value
 * GET_REFUSED   request  fault
 * RELAY_CREDIT  bytes passed on so far
 * MESSAGE       length   position                  the bytes from that position
 * CREDIT        bytes received so far
 * PROBE         bytes that the sender needs received
 * STATUS        bytes received so far; b: the answering PE's own stall, or 0
 * DEADLOCK      the stall that is given up
 * TRACER        origin   first PE  digest  hops
 * </pre>
 *
 * The far PE is {@link #DIRECT}, except where a relay is involved. With {@link #TO_RELAY} added to the kind it is the
 * final target, with {@link #FROM_RELAY} the origin, and in an answer the final target.
 */
final class Wire {
    static final int PUT = 0;
    static final int PUT_VALUE = 1;
    static final int MARK = 2;
    static final int MARKED = 3;
    static final int REFUSED = 4;
    static final int GET = 5;
    static final int GET_VALUE = 6;
    static final int DATA = 7;
    static final int VALUE = 8;
    static final int GET_REFUSED = 9;
    static final int RELAY_CREDIT = 10;
    static final int MESSAGE = 11;
    static final int CREDIT = 12;
    static final int PROBE = 13;
    static final int STATUS = 14;
    static final int DEADLOCK = 15;

    static final int TO_RELAY = 16;
    static final int FROM_RELAY = 32;

    /** It comes after the relayed kinds. */
    static final int TRACER = 48;

    static final long DIRECT = -1;

    /** What a buffered message counts beyond its payload, so that empty ones are bounded too. */
    static final int OVERHEAD = 64;

    /** The most bytes in a strided get, whose reply has to be packed and kept until it is sent. */
    static final int MAX_PACKED = 8192;

    static final int NO_FAULT = 0;
    static final int BAD_SEGMENT = 1;
    static final int BAD_RANGE = 2;
    static final int BAD_ALIGNMENT = 3;
    static final int BAD_SHAPE = 4;
    static final int BAD_KIND = 5;
    static final int BAD_RELAY = 6;
    static final int BAD_MESSAGE = 7;
    static final int NO_CREDIT = 8;

    private static final List<String> FAULTS = List.of(
            "no fault",
            "no such segment",
            "the range is outside the segment",
            "the offset or stride is not aligned to the elements",
            "the length or element size is wrong",
            "no such kind of message",
            "it does not relay between those PEs",
            "a message's length or fragments are wrong",
            "the sender has used up its credit");

    private static final List<String> KINDS = List.of(
            "PUT",
            "PUT_VALUE",
            "MARK",
            "MARKED",
            "REFUSED",
            "GET",
            "GET_VALUE",
            "DATA",
            "VALUE",
            "GET_REFUSED",
            "RELAY_CREDIT",
            "MESSAGE",
            "CREDIT",
            "PROBE",
            "STATUS",
            "DEADLOCK");

    private Wire() {}

    static long shape(int width, int length) {
        return (long) width << 32 | length;
    }

    static int width(long shape) {
        return (int) (shape >>> 32);
    }

    static int length(long shape) {
        return (int) shape;
    }

    /** The location of the element that is {@code done} bytes into a transfer's packed data. */
    static long advance(long location, long stride, int width, long done) {
        long distance = stride == 0 ? done : done / width * stride;
        return Heap.locationOf(Heap.segmentOf(location), Heap.offsetOf(location) + distance);
    }

    /** Returns what is wrong with a range that came from the wire, or {@link #NO_FAULT}. */
    static int check(@Nullable MemorySegment segment, long location, long stride, long shape) {
        int width = width(shape);
        int length = length(shape);
        if ((width != 1 && width != Integer.BYTES && width != Long.BYTES)
                || length <= 0
                || (length & (width - 1)) != 0) {
            return BAD_SHAPE;
        }
        if (segment == null) {
            return BAD_SEGMENT;
        }
        long offset = Heap.offsetOf(location);
        long room = segment.byteSize() - offset;
        if (offset < 0 || stride < 0 || length > room) {
            return BAD_RANGE;
        }
        if (stride > 0 && length / width - 1 > (room - width) / stride) {
            return BAD_RANGE;
        }
        return ((offset | stride) & (width - 1)) == 0 ? NO_FAULT : BAD_ALIGNMENT;
    }

    /** One line about any message, however corrupt. */
    static String dump(int kind, long a, long b, long c, long d, int length) {
        return "%s [0x%x 0x%x 0x%x 0x%x] %s bytes".formatted(nameOf(kind), a, b, c, d, length);
    }

    private static String nameOf(int kind) {
        if (kind < 0 || kind >= TRACER) {
            return kind == TRACER ? "TRACER" : "kind " + kind;
        }
        String leg = kind >= FROM_RELAY ? "+FROM_RELAY" : kind >= TO_RELAY ? "+TO_RELAY" : "";
        return KINDS.get(kind % TO_RELAY) + leg;
    }

    static String describeRefusal(int pe, String what, long fault) {
        String why = fault >= 0 && fault < FAULTS.size() ? FAULTS.get((int) fault) : "fault " + fault;
        return "PE " + pe + " refused " + what + ": " + why;
    }
}
