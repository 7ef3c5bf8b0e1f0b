package org.jmca.spi.job;

import java.util.function.LongConsumer;

/**
 * The record of unfinished operations that spml and amo share, so that {@code fence} and {@code quiet} hold across
 * protocols and paths. Loads and stores on mapped memory need no entry. Only {@link #lane} is for progress context.
 *
 * <p>The one in a component's context is the PE's <em>root</em> ordering. Others come from {@link #newOrdering}. Each of
 * those concerns only its own lanes, while the root's {@code fence} and {@code quiet} cover them all.
 */
public interface Ordering {
    /** The path of operations sent straight to their target as active messages, on any channel. */
    Object MESSAGES = "messages";

    /**
     * Adds a lane: operations to one peer on one path. {@link org.jmca.spi.protocol.Lanes} has the usual ones.
     *
     * @param path lanes to a peer with equal paths carry out their operations in the order sent, among each other too
     * @param marker given a ticket, sends something down the lane that leads to {@link Lane#completed} with that ticket
     *     once all sent before it has taken effect. It may wait for room, and several threads may call it at once.
     */
    Lane lane(int pe, Object path, LongConsumer marker);

    /** Orders earlier operations before later ones, for each peer. */
    void fence();

    /** Does {@link #fence()} for one peer. */
    void fence(int pe);

    /**
     * Waits until all earlier operations have taken effect, and includes a full memory fence.
     *
     * @throws RuntimeException a {@link Job#error} if a target {@linkplain Lane#refused refused} one of them
     */
    void quiet();

    /** Does {@link #quiet()} for one peer. */
    default void quiet(int pe) {
        quiet();
    }

    /** Makes an ordering whose operations can be completed apart from others. An implementation may return itself. */
    default Ordering newOrdering() {
        return this;
    }

    /** Adds what {@link #close} runs, for a protocol that keeps state for this ordering. */
    default void onClose(Runnable action) {}

    /**
     * Does {@link #quiet()} and then drops the lanes, even if that throws. No operation may begin on them from then on.
     * The root ordering keeps its lanes, and ends with the stack.
     */
    default void close() {
        quiet();
    }
}
