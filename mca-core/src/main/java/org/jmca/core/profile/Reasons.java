package org.jmca.core.profile;

import org.jspecify.annotations.Nullable;

/**
 * The async calls that one wait for a future was for. It counts while any of them was pending, and is put down to the
 * one that was pending for the longest part of it.
 *
 * @param gaps the time between {@code from} and {@code until} in which none was pending
 */
record Reasons(long from, long until, long gaps, long bytes, AsyncCall longest, long longestNanos) {
    /** Adds a call that was pending during that part of the wait. Calls come in the order of their ends. */
    static Reasons with(@Nullable Reasons before, AsyncCall call, long from, long until) {
        long nanos = until - from;
        if (before == null) {
            return new Reasons(from, until, 0, call.bytesReceived(), call, nanos);
        }
        long counted = before.nanos() + until - Math.max(from, before.until);
        long first = Math.min(from, before.from);
        return new Reasons(
                first,
                until,
                until - first - Math.max(counted, nanos),
                before.bytes + call.bytesReceived(),
                nanos >= before.longestNanos ? call : before.longest,
                Math.max(nanos, before.longestNanos));
    }

    long nanos() {
        return until - from - gaps;
    }

    Call asCall(Tally tally, Thread thread, AsyncCall blamed) {
        return Call.ofWait(tally, thread, blamed, from, gaps).moves(bytes);
    }
}
