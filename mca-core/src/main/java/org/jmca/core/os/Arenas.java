package org.jmca.core.os;

import java.lang.foreign.Arena;

/** Closes shared arenas that other threads may be using. */
public final class Arenas {
    private static final int ATTEMPTS = 5_000;
    private static final long PAUSE_NANOS = 1_000_000;

    /** About 2 KiB when compiled, and so more than the handful of interpreted frames that a close may take. */
    private static final int SPARE_FRAMES = 128;

    private Arenas() {}

    /**
     * Closes the arena, unless it is closed. The JDK refuses while a system call is using its memory, so this waits
     * for that call, for some seconds at most.
     *
     * @throws IllegalStateException if the memory stays in use
     */
    public static void close(Arena arena) {
        for (int attempt = 1; arena.scope().isAlive(); attempt++) {
            // A stack overflow half way through a close would make every later one spin for ever, inside the JDK.
            requireStack(SPARE_FRAMES);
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

    private static void requireStack(int frames) {
        if (frames > 0) {
            requireStack(frames - 1);
        }
    }
}
