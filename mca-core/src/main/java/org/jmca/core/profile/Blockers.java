package org.jmca.core.profile;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The objects on which threads are parked. A future has a new one for each wait. */
final class Blockers {
    private Blockers() {}

    /** Null for a thread that runs or sleeps. Where a wait has none, as in {@code Thread.join}, it is the thread. */
    static @Nullable Object of(Thread thread) {
        Object blocker = LockSupport.getBlocker(thread);
        return blocker == null && ThreadUsage.stateOf(thread) == Thread.State.WAITING ? thread : blocker;
    }
}
