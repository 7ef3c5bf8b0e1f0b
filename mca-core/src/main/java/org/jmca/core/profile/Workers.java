package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Tells whether a PE's threads work. Those that have made its calls are its callers. The application's other threads,
 * such as a pool's, are strangers, and may work for any PE of the JVM. The tally's monitor guards this.
 */
final class Workers {
    /** Those of the JVM's PEs. */
    private static final Set<Tally> TALLIES = new CopyOnWriteArraySet<>();

    private final Tally tally;
    private final PlatformThreads platform = new PlatformThreads();

    enum Overlap {
        NO_WAITING,
        ONLY_WAITING,
        COMPUTING_BESIDE_WAITING
    }

    Workers(Tally tally) {
        this.tally = tally;
    }

    /** Any thread may call this and {@link #close}. */
    void open() {
        TALLIES.add(tally);
    }

    void close() {
        TALLIES.remove(tally);
    }

    int platformThreads() {
        return platform.count();
    }

    /** Whether no thread computes, nor sleeps or does I/O in a future's task or callback. */
    boolean standStill() {
        List<Thread> free = new ArrayList<>();
        findFreeCallers(free);
        free.addAll(strangers());
        return !anyComputes(free) && free.stream().noneMatch(platform::pausesInFuturesTask);
    }

    Overlap overlap() {
        List<Thread> free = new ArrayList<>();
        if (!findFreeCallers(free)) {
            return Overlap.NO_WAITING;
        }
        boolean computing = anyComputes(free) || (TALLIES.size() <= 1 && anyComputes(strangers()));
        return computing ? Overlap.COMPUTING_BESIDE_WAITING : Overlap.ONLY_WAITING;
    }

    /**
     * Returns whether any caller waits, and adds the others. It reads each once, or one that leaves its call would seem
     * to compute beside itself.
     */
    private boolean findFreeCallers(List<Thread> free) {
        boolean waiting = false;
        for (Call caller : tally.calls()) {
            FutureWait wait = caller.currentWait();
            if (caller.isInLibrary() || (wait != null && wait.awaitsCall())) {
                waiting = true;
            } else if (wait == null && caller.runsApplication()) {
                free.add(caller.thread);
            }
        }
        return waiting;
    }

    private List<Thread> strangers() {
        List<Thread> strangers = new ArrayList<>();
        for (Thread thread : platform.ofApplication()) {
            if (!isCaller(thread)) {
                strangers.add(thread);
            }
        }
        return strangers;
    }

    private boolean anyComputes(List<Thread> threads) {
        for (Thread thread : threads) {
            if (thread.isVirtual() ? thread.getState() == Thread.State.RUNNABLE : computes(thread)) {
                return true;
            }
        }
        return false;
    }

    /** Virtual strangers cannot be listed, and show only on their carriers. */
    private boolean computes(Thread thread) {
        return platform.computes(thread) && (!PlatformThreads.isCarrier(thread) || carriesStranger(thread));
    }

    private static boolean carriesStranger(Thread carrier) {
        long carried = ThreadUsage.carriedBy(carrier);
        return carried != ThreadUsage.UNKNOWN
                && TALLIES.stream()
                        .flatMap(each -> each.calls().stream())
                        .noneMatch(caller -> caller.thread.threadId() == carried);
    }

    private static boolean isCaller(Thread thread) {
        for (Tally each : TALLIES) {
            if (each.knows(thread)) {
                return true;
            }
        }
        return false;
    }
}
