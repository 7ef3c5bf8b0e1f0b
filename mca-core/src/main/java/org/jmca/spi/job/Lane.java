package org.jmca.spi.job;

/** Operations to one peer on one path. See {@link Ordering#lane}. */
public interface Lane {
    /** Call before each operation: waits for those on other paths that a fence has put before it. */
    void enter();

    /** Call after handing over an operation that is unfinished when its call returns. Never call it before. */
    void issued();

    /** Reports, from any context, that the marker with this ticket has come back. */
    void completed(long ticket);

    /** Reports, from any context, that some thread's operation was refused. Each thread's next {@code quiet} throws. */
    void refused(String why);

    /**
     * Reports, from any context, that this thread's operation was refused. Its next {@code quiet} throws. Until then so
     * does the next of every other thread, which may have synchronized with it.
     */
    default void refused(String why, Thread caller) {
        refused(why);
    }

    /** Waits until all that was issued on this lane has taken effect. */
    void complete();
}
