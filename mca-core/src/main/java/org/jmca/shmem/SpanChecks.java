package org.jmca.shmem;

/** What a bulk call demands of its destination and source. */
final class SpanChecks {
    private SpanChecks() {}

    static void reduction(Span<?> destination, Span<?> source) {
        paired("the destination", destination, "the source", source);
    }

    /** The spans go together element by element. Here and below, a role is what the message calls an argument. */
    static void paired(String role, Span<?> one, String otherRole, Span<?> other) {
        sameLength(role, one, otherRole, other);
        one.checkType(other.type);
        sameOrApart(role, one, otherRole, other);
    }

    static void range(String role, long from, long count, Span<?> whole) {
        if (from < 0 || count < 0 || count > whole.length - from) {
            throw new IndexOutOfBoundsException(role + ", " + count + " elements from index " + from + ", does not fit "
                    + whole + "; choose an index and a length of 0 or more that add up to at most " + whole.length);
        }
    }

    static void sameOrApart(String role, Span<?> one, String otherRole, Span<?> other) {
        if (one != other
                && one.buffer().overlaps(other.buffer())
                && !one.buffer().coincides(other.buffer())) {
            throw new IllegalArgumentException(
                    role + " and " + otherRole + " overlap in part; they must be the same elements, or apart");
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
        sameLength("the destination", destination, "the source", source);
        if (source.length % members != 0) {
            throw new IllegalArgumentException("cannot cut " + source + " into equal blocks for " + members
                    + " members; pass counts for unequal ones");
        }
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
        one.checkType(other.type);
        if (one.buffer().overlaps(other.buffer())) {
            throw new IllegalArgumentException(
                    "the destination and the source overlap; only reductions and scans work in place, reduceScatter excepted");
        }
    }

    private static void sameLength(String role, Span<?> one, String otherRole, Span<?> other) {
        if (one.length != other.length) {
            throw new IllegalArgumentException(role + " has " + one.length + " elements but " + otherRole + " "
                    + other.length + "; slice the longer one");
        }
    }
}
