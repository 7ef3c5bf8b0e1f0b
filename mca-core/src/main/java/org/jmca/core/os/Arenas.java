package org.jmca.core.os;

import java.lang.foreign.Arena;

/** Closes shared arenas that other threads may be using. */
public final class Arenas {
    private static final int ATTEMPTS = 5_000;
    private static final long PAUSE_NANOS = 1_000_000;

    private Arenas() {}

    /**
     * Closes the arena, unless it is closed. The JDK refuses while a system call is using its memory, so this waits
     * for that call, for some seconds at most.
     *
     * @throws IllegalStateException if the memory stays in use
     */
    public static void close(Arena arena) {
        for (int attempt = 1; arena.scope().isAlive(); attempt++) {
            try {
                arena.close();
            } catch (IllegalStateException inUse) {
                if (attempt == ATTEMPTS) {
                    throw inUse;
                }
                Threads.park(PAUSE_NANOS);
            }
        }
    }
}
