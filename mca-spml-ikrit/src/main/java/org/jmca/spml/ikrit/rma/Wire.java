package org.jmca.spml.ikrit.rma;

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
 * MARK          far PE   lane      ticket
 * REFUSED       far PE   fault
 * GET           request  location  stride  shape
 * GET_VALUE     request  location          shape
 * DATA          request                            the request's next bytes
 * VALUE         request  value
 * GET_REFUSED   request  fault
 * RELAY_CREDIT  bytes passed on so far
 * GATHER        request  location          width   indices from the location, 8 bytes each; DATA has a word for each
 * SCATTER                location          width   pairs of such an index and a word that holds the element
 * </pre>
 *
 * The far PE matters only to relays. With {@link #TO_RELAY} added to the kind it is the final target, and with {@link
 * #FROM_RELAY} the origin. MARK and REFUSED are always relayed: the kit's {@link org.jmca.spi.protocol.Lanes} carries
 * the direct ones, and all answers to them.
 */
public final class Wire {
    public static final int PUT = 0;
    public static final int PUT_VALUE = 1;
    public static final int MARK = 2;
    public static final int REFUSED = 3;
    public static final int GET = 4;
    public static final int GET_VALUE = 5;
    public static final int DATA = 6;
    public static final int VALUE = 7;
    public static final int GET_REFUSED = 8;
    public static final int RELAY_CREDIT = 9;
    public static final int GATHER = 10;
    public static final int SCATTER = 11;

    public static final int TO_RELAY = 16;
    public static final int FROM_RELAY = 32;

    /** What a message that a relay holds counts beyond its payload, so that empty ones are bounded too. */
    private static final int RELAY_OVERHEAD = 64;

    /** The most bytes in a strided get, whose reply has to be packed and kept until it is sent. */
    public static final int MAX_PACKED = 8192;

    /** The longest payload of a GATHER or SCATTER. */
    static final int MAX_INDEXED = 128 << 10;

    public static final int NO_FAULT = 0;
    public static final int BAD_SEGMENT = 1;
    public static final int BAD_RANGE = 2;
    public static final int BAD_ALIGNMENT = 3;
    public static final int BAD_SHAPE = 4;
    public static final int BAD_KIND = 5;
    public static final int BAD_RELAY = 6;
    public static final int NO_CREDIT = 7;

    private static final List<String> FAULTS = List.of(
            "no fault",
            "no such segment",
            "the range is outside the segment",
            "the offset or stride is not aligned to the elements",
            "the length or element size is wrong",
            "no such kind of message",
            "it does not relay between those PEs",
            "the sender has used up its credit");

    private static final List<String> KINDS = List.of(
            "PUT",
            "PUT_VALUE",
            "MARK",
            "REFUSED",
            "GET",
            "GET_VALUE",
            "DATA",
            "VALUE",
            "GET_REFUSED",
            "RELAY_CREDIT",
            "GATHER",
            "SCATTER");

    private Wire() {}

    public static long shape(int width, int length) {
        return (long) width << 32 | length;
    }

    public static int width(long shape) {
        return (int) (shape >>> 32);
    }

    public static int length(long shape) {
        return (int) shape;
    }

    /** The location of the element that is {@code done} bytes into a transfer's packed data. */
    public static long advance(long location, long stride, int width, long done) {
        long distance = stride == 0 ? done : done / width * stride;
        return Heap.locationOf(Heap.segmentOf(location), Heap.offsetOf(location) + distance);
    }

    /** Returns what is wrong with a range that came from the wire, or {@link #NO_FAULT}. */
    public static int check(@Nullable MemorySegment segment, long location, long stride, long shape) {
        int width = width(shape);
        int length = length(shape);
        if ((width != 1 && width != Short.BYTES && width != Integer.BYTES && width != Long.BYTES)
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
    public static String dump(int kind, long a, long b, long c, long d, int length) {
        return "%s [0x%x 0x%x 0x%x 0x%x] %s bytes".formatted(nameOf(kind), a, b, c, d, length);
    }

    private static String nameOf(int kind) {
        if (kind < 0 || kind >= FROM_RELAY + TO_RELAY || kind % TO_RELAY >= KINDS.size()) {
            return "kind " + kind;
        }
        String leg = kind >= FROM_RELAY ? "+FROM_RELAY" : kind >= TO_RELAY ? "+TO_RELAY" : "";
        return KINDS.get(kind % TO_RELAY) + leg;
    }

    public static String describeFault(long fault) {
        return fault >= 0 && fault < FAULTS.size() ? FAULTS.get((int) fault) : "fault " + fault;
    }

    /** The credit that a relayed message with this payload takes. */
    public static int relayCost(int length) {
        return length + RELAY_OVERHEAD;
    }
}
