package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.spi.btl.Endpoint;

/** The way to one PE, and the posted messages that wait for room on it. Its monitor guards the queue. */
final class PeerQueue {
    final Endpoint endpoint;
    final ArrayDeque<Posted> queue = new ArrayDeque<>(0);

    /** While it is set, later messages must stay behind the queue. */
    volatile boolean backlogged;

    /** Whether anything was sent. Only a hint, for whom to tell of a failure first-hand. */
    boolean used;

    /** The sum of the queue's charges. */
    int charged;

    /** The {@code charge} counts against {@link Backlog#COPY_LIMIT}. It is 0 for a reply, which its protocol bounds. */
    record Posted(
            int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length, int charge) {}

    PeerQueue(Endpoint endpoint) {
        this.endpoint = endpoint;
    }
}
