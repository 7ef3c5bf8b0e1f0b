package org.jmca.shmem;

/** What a bulk call demands of its destination and source. */
final class SpanChecks {
    private SpanChecks() {}

    static void reduction(Span<?> destination, Span<?> source) {
        sameLength(destination, source);
        destination.checkType(source.type);
        sameOrApart("the destination and the source", destination, source);
    }

    /** The roles are the subject of the message. */
    static void sameOrApart(String roles, Span<?> one, Span<?> other) {
        if (one != other
                && one.buffer().overlaps(other.buffer())
                && !one.buffer().coincides(other.buffer())) {
            throw new IllegalArgumentException(roles + " overlap in part; they must be the same elements, or apart");
        }
    }

    /** One span holds a block of the other's length for each member. */
    static void blocks(String role, Span<?> whole, Span<?> block, int members) {
        disjoint(whole, block);
        if (whole.length % members != 0 || whole.length / members != block.length) {
            throw new IllegalArgumentException(
                    "the " + role + " must hold " + block + " for each of " + members + " members, but holds " + whole);
        }
    }

    static void evenExchange(Span<?> destination, Span<?> source, int members) {
        disjoint(destination, source);
        sameLength(destination, source);
        if (source.length % members != 0) {
            throw new IllegalArgumentException("cannot cut " + source + " into equal blocks for " + members
                    + " members; pass counts for unequal ones");
        }
    }

    static void unevenExchange(Span<?> destination, Span<?> source, long[] counts, int members) {
        disjoint(destination, source);
        counts(source, counts, members);
    }

    /** The source holds a block of each count. */
    static void counts(Span<?> source, long[] counts, int members) {
        if (counts.length != members) {
            throw new IllegalArgumentException(
                    "there must be a count for each of " + members + " members, but there are " + counts.length);
        }
        long left = source.length;
        for (long count : counts) {
            if (count < 0 || count > left) {
                throw new IllegalArgumentException(
                        count < 0
                                ? "a count cannot be negative, but one is " + count
                                : "the counts add up to more than the source's " + source);
            }
            left -= count;
        }
    }

    static void disjoint(Span<?> one, Span<?> other) {
        if (overlap(one, other)) {
            throw new IllegalArgumentException(
                    "the destination and the source overlap; only reductions and scans work in place, reduceScatter excepted");
        }
    }

    private static void sameLength(Span<?> destination, Span<?> source) {
        if (destination.length != source.length) {
            throw new IllegalArgumentException("the destination has " + destination.length + " elements but the source "
                    + source.length + "; slice the longer one");
        }
    }

    private static boolean overlap(Span<?> one, Span<?> other) {
        one.checkType(other.type);
        return one.buffer().overlaps(other.buffer());
    }
}
