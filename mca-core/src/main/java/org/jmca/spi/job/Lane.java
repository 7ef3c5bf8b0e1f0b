package org.jmca.spi.job;

/** One protocol's operations to one peer on one path. See {@link Ordering#lane}. */
public interface Lane {
    /** Call before each operation: waits for those on other paths that a fence has put before it. */
    void enter();

    /** Call after handing over an operation that is unfinished when its call returns. Never call it before. */
    void issued();

    /** Reports, from any context, that the marker with this ticket has come back. */
    void completed(long ticket);

    /** Reports, from any context, that the target refused an operation. The next {@code quiet} throws. */
    void refused(String why);

    /** Waits until all that was issued on this lane has taken effect. */
    void complete();
}
