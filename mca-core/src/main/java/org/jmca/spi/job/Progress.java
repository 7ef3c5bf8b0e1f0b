package org.jmca.spi.job;

/**
 * The progress engine. A thread that waits polls the transports itself; while nobody does, each transport's progress
 * thread takes over. Every wait is written like this:
 *
 * {@snippet :
 * for (long wait = Progress.START; !done(); ) {
 *     wait = progress.idle(wait, "a reply");
 * }
 * }
 */
public interface Progress {
    /** The state of a wait that begins, or that has just got somewhere. */
    long START = 0;

    /**
     * Passes a moment of a wait: it spins, then polls, then yields, then parks until a message arrives or a short time
     * has gone by. It neither clears nor acts on the interrupt flag. Not for progress context.
     *
     * @param state {@link #START}, or what the last call returned
     * @param what what the caller waits for; {@code toString} is called, by another thread, only to report a hang
     * @throws RuntimeException what {@link Job#check} throws
     */
    long idle(long state, Object what);

    /** Sends what transports have coalesced. Call it after a message that a peer waits for, unless you wait next. */
    void flush();

    /**
     * Has the transports flushed and the tasks run soon, even if nobody calls JMCA again. It is cheap to repeat, and
     * may be called anywhere, under any lock.
     */
    void runSoon();

    /** Adds a task that runs after every poll of the transports. Call it in {@code init}. */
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
    }
}
