package org.jmca.spi.job;

import java.util.function.BooleanSupplier;

/**
 * The progress engine. A thread that waits polls the transports itself; while nobody does, each transport's progress
 * thread takes over. Every wait is written like this:
 *
 * {@snippet :
 * for (long wait = Progress.START; !done(); ) {
 *     wait = progress.idle(wait, "a reply");
 * }
 * }
 *
 * <p>A wait that can last long, or that many threads can be in at once, also says what it waits for, so that nothing
 * else wakes it. Only the long branch creates the lambda:
 *
 * {@snippet :
 * for (long wait = Progress.START; !done(); ) {
 *     wait = progress.shouldPark(wait)
 *             ? progress.watch(wait, "a reply", () -> done(), Progress.FOREVER)
 *             : progress.idle(wait, "a reply");
 * }
 * }
 */
public interface Progress {
    /** The state of a wait that begins, or that has just got somewhere. */
    long START = 0;

    /** The timeout of a wait that has none. */
    long FOREVER = Long.MAX_VALUE;

    /**
     * Passes a moment of a wait: it spins, then polls, then yields, then parks until a message arrives or a short time
     * has gone by. It neither clears nor acts on the interrupt flag. Not for progress context.
     *
     * @param state {@link #START}, or what the last call returned
     * @param what what the caller waits for; {@code toString} is called, by another thread, only to report a hang
     * @throws RuntimeException what {@link Job#check} throws
     */
    long idle(long state, Object what);

    /** Whether a wait in this state has lasted long enough to {@link #watch} or {@link #park}. It costs a comparison. */
    default boolean shouldPark(long state) {
        return false;
    }

    /**
     * Does {@link #idle}, but parks until a condition holds. Other threads test it: after a poll that did work, and on
     * a timer, which finds stores that came with no message. The call also returns when the time is up, when the job
     * ends, when an interrupt arrives, and rarely for no reason.
     *
     * <p>An interrupt flag that is already set does not end it, so an interruptible wait includes its thread's flag in
     * the condition. The flag is never cleared.
     *
     * @param ready runs on any thread, often, and under a lock. It may only read a few volatile fields or words: it
     *     never blocks, locks, sends or runs application code. If it throws, the waiter is woken and calls it itself.
     * @return the wait's next state
     */
    default long watch(long state, Object what, BooleanSupplier ready, long timeoutNanos) {
        return idle(state, what);
    }

    /**
     * Does {@link #watch} for a protocol that knows its waiter, and so costs nothing while it waits. The caller first
     * records its thread where the protocol finds it. Whoever makes the condition true then passes that thread to
     * {@link java.util.concurrent.locks.LockSupport#unpark}, which is allowed in any context.
     *
     * @param ready runs only on the caller's thread, just before and after it parks, and must not park itself
     */
    default long park(long state, Object what, BooleanSupplier ready, long timeoutNanos) {
        return idle(state, what);
    }

    /** Sends what transports have coalesced. Call it after a message that a peer waits for, unless you wait next. */
    void flush();

    /**
     * Has the transports flushed and the tasks run soon, even if nobody calls JMCA again. It is cheap to repeat, and
     * may be called anywhere, under any lock.
     */
    void runSoon();

    /** Adds a task that runs after every poll of the transports, or on request. Call it in {@code init}. */
    void addTask(Task task);

    /** Work that a component retries in progress context. */
    interface Task {
        /** Does what can be done now, and returns the amount, or 0. It must be very cheap when there is nothing. */
        int run();

        /**
         * Whether work waits for something that wakes nobody, such as room in a transport. Progress threads then sleep
         * only briefly. Call {@link Progress#runSoon} when this turns true outside progress context.
         */
        boolean pending();

        /**
         * Whether the task needs to run only after {@link Progress#runSoon}, and from then on while it is {@link
         * #pending}. Other polls then skip it, which shortens every wait.
         */
        default boolean runsOnRequest() {
            return false;
        }
    }
}
