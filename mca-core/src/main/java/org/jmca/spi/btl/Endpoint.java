package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One transport's way to one peer. Any threads may use it at once, in progress context too. No method waits or calls
 * back. When the peer is lost, the transport delivers what had arrived from it, reports {@link
 * org.jmca.spi.job.Job#peerFailed} and refuses what is sent.
 */
public interface Endpoint {
    /** Every transport carries payloads of this many bytes. */
    int MIN_PAYLOAD = 1024;

    /** The longest payload: a multiple of 8, at least {@link #MIN_PAYLOAD}, and the same at both ends. */
    int maxPayload();

    /**
     * Sends an active message, wholly or not at all. The payload may be any kind of segment, and is not used after the
     * call. If reading it throws, nothing was sent and the endpoint still works.
     *
     * @return false if there is no room now; polling makes room
     */
    boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length);

    /** Whether {@link #tryLend} is offered, and saves a copy of this payload, which may be in a Java array. */
    default boolean borrows(MemorySegment payload, int length) {
        return false;
    }

    /**
     * Like {@link #trySend}, for a payload that it {@link #borrows}: the transport goes on reading the payload, on any
     * thread, until it runs {@code returned}.
     */
    default boolean tryLend(
            int tag,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned) {
        throw new UnsupportedOperationException("this transport borrows no payload");
    }

    /** Whether {@link #map} is offered. PEs that map each other form disjoint sets, and can share a SharedMemory. */
    default boolean isMapped() {
        return false;
    }

    /** Returns the peer's whole heap segment, mapped until it is withdrawn. After the first call it is a look-up. */
    default MemorySegment map(int segment) {
        throw new UnsupportedOperationException("this transport maps no memory");
    }

    /** The ways to access the peer's heap without its CPU, if the medium has any. The list never changes. */
    default List<Rail> rails() {
        return List.of();
    }

    /**
     * In progress context, a few times a second, for a peer that this PE watches: makes sure that the peer's death
     * would be noticed, within about two seconds if the medium can tell it from an outage. A paused process is not dead.
     */
    void watch();

    /**
     * For a transport that cannot tell a dead peer from a paused one until they are connected: what the peer needs to
     * connect without this PE's help, or an empty text. If any PE has the trait {@link Network#INTRODUCTIONS}, core asks
     * the endpoints of the PE that this one watches and of the one that watches it, before anything is polled or sent.
     *
     * @throws org.jmca.component.SetupException if it cannot connect
     */
    default String introduction() {
        return "";
    }

    /**
     * Connects, given the peer's {@link #introduction}. Neither end sends or watches until both have returned.
     *
     * @throws org.jmca.component.SetupException if it cannot
     */
    default void introduce(String introduction) {}
}
