package org.jmca.spi.btl;

import java.util.List;
import org.jmca.component.Framework;
import org.jmca.spi.job.Segment;

/**
 * One way of reaching peers. A peer may start sending as soon as it has the job map, so whatever it needs must exist
 * when {@code open} returns. A transport starts no thread: core runs {@link #arm} and {@link #block} on one.
 */
public interface Transport {
    /** The btl framework. */
    Framework<Transport> FRAMEWORK =
            new Framework<>("btl", Transport.class, Framework.Choice.SEVERAL, false, List.of("self"));

    /**
     * Whether this transport joins this PE and that one. It is cheap, uses traits only, and both PEs give the same
     * answer. Core serves a PE's messages to itself; a transport reaches its own PE only to offer {@link Rail}s.
     */
    boolean reaches(int pe);

    /** Makes the endpoint of a PE that it reaches. Core asks once per PE. It is cheap: connect on first use. */
    Endpoint endpoint(int pe);

    /**
     * In progress context: gives arrived messages to the {@link Receiver}, runs completions, and goes on with sending.
     * It does a bounded amount of work and never waits.
     *
     * @return how much it did, or 0 for nothing
     */
    int poll();

    /**
     * In progress context: starts sending what it has coalesced. A transport that holds a message back calls {@link
     * org.jmca.spi.job.Progress#runSoon}, which leads here.
     */
    default void flush() {}

    /** In progress context: whether closing now would lose no accepted message to a living peer. */
    default boolean drained() {
        return true;
    }

    /**
     * In progress context, on the progress thread: asks to be woken by whatever gives {@link #poll} work from now on.
     *
     * @return false if there is work already; {@link #block} is then not called
     */
    boolean arm();

    /**
     * On the progress thread, outside progress context: sleeps in the kernel until there may be work, {@link #wake} is
     * called or the time is up, and then disarms. Other threads may poll meanwhile.
     */
    void block(long timeoutNanos);

    /** From any context: ends the current {@link #block}, or the one that follows the last {@link #arm}. */
    void wake();

    /**
     * In progress context: makes a new heap segment available to peers, none of which uses it before this returns.
     *
     * @throws org.jmca.component.SetupException if it cannot; the allocation then fails on every PE with that message
     */
    default void expose(Segment segment) {}

    /**
     * In progress context: undoes {@link #expose}, and forgets the peers' segments of that id, which go at the same
     * time. No operation on them is unfinished. Segments that remain at the end outlive the component's {@code fini}.
     */
    default void withdraw(Segment segment) {}

    /**
     * Whether {@link #expose} may tie a segment to its physical pages, as registering it with an adapter does. If no
     * transport in use does, core gives the pages of freed arrays back to the system while their segment lives on.
     */
    default boolean pinsSegments() {
        return true;
    }
}
