package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a PE's threads work. Those that have made its calls are its callers. The application's other threads,
 * such as a pool's, are strangers, and may work for any PE of the JVM. The tally's monitor guards this.
 */
final class Workers {
    /** Those of the JVM's PEs. */
    private static final Set<Tally> TALLIES = new CopyOnWriteArraySet<>();

    private final Tally tally;
    private final PlatformThreads platform;

    enum Overlap {
        /** No thread waits, or the look has held one up. */
        UNKNOWN,
        ONLY_WAITING,
        COMPUTING_BESIDE_WAITING
    }

    /** One look. It reads each caller once, or one that leaves its call would seem to compute beside itself. */
    final class Census {
        /** The callers that are neither in a call nor blocked. */
        private final List<Thread> free = new ArrayList<>();

        /** Those that are blocked outside the library. */
        private final List<Thread> blocked = new ArrayList<>();

        private boolean anyWaits;

        /** Such a one may be held up by this very look. */
        private boolean anyEndsCall;

        private @Nullable List<Thread> strangers;

        private Census() {
            for (Call caller : tally.calls()) {
                FutureWait wait = caller.currentWait();
                if (wait != null) {
                    blocked.add(caller.thread);
                }
                if (caller.ending) {
                    anyEndsCall = true;
                } else if (caller.isInLibrary() || (wait != null && wait.awaitsCall())) {
                    anyWaits = true;
                } else if (wait == null && caller.runsApplication()) {
                    free.add(caller.thread);
                }
            }
        }

        Work work() {
            if (anyEndsCall || anyComputes(free) || anyComputes(strangers())) {
                return Work.SURE;
            }
            return Stream.concat(free.stream(), strangers().stream())
                    .map(platform::pauseOf)
                    .reduce(Work.NONE, BinaryOperator.maxBy(Comparator.naturalOrder()));
        }

        /** It asks in the order in which local work passes from thread to thread, so that none slips through. */
        boolean anyIsWaking() {
            return platform.anyIsWaking(strangers()) || anyComputes(strangers()) || platform.anyIsWaking(blocked);
        }

        Overlap overlap() {
            if (!anyWaits) {
                return Overlap.UNKNOWN;
            }
            if (anyComputes(free) || (TALLIES.size() <= 1 && anyComputes(strangers()))) {
                return Overlap.COMPUTING_BESIDE_WAITING;
            }
            return anyEndsCall ? Overlap.UNKNOWN : Overlap.ONLY_WAITING;
        }

        private List<Thread> strangers() {
            if (strangers == null) {
                strangers = platform.ofApplication();
                strangers.removeIf(thread -> isCaller(thread.threadId()));
            }
            return strangers;
        }
    }

    Workers(Tally tally, PlatformThreads platform) {
        this.platform = platform;
        this.tally = tally;
    }

    /** Any thread may call this and {@link #close}. */
    void open() {
        TALLIES.add(tally);
    }

    void close() {
        TALLIES.remove(tally);
    }

    Census takeCensus() {
        return new Census();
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
        return carried != ThreadUsage.UNKNOWN && !isCaller(carried);
    }

    private static boolean isCaller(long threadId) {
        for (Tally each : TALLIES) {
            if (each.knows(threadId)) {
                return true;
            }
        }
        return false;
    }
}
