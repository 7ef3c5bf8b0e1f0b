package org.jmca.core.net;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The refused operations that {@code quiet} has to report. A quiet covers the operations of threads that its caller has
 * synchronized with, and nothing here can tell which those are. So each thread is told of a refusal once, until the
 * thread that started the operation has been told or has ended. The refusal is then <em>retired</em>, and reaches only
 * the quiets that were under way already.
 */
final class Refusals {
    static final int ANY_PE = -1;

    /** The caller is null if it is unknown. Such a refusal is never retired. */
    private record Origin(
            LaneTracker ordering, int pe, @Nullable Thread caller) {}

    static final class Refusal {
        private final @Nullable Origin origin;
        private final String why;
        private final Set<Thread> told = Collections.newSetFromMap(new WeakHashMap<>());
        private @Nullable Refusal nextRetired;

        private Refusal(@Nullable Origin origin, String why) {
            this.origin = origin;
            this.why = why;
        }
    }

    /** Only the latest of each origin is kept, which bounds the memory. */
    private final Map<Origin, Refusal> open = new LinkedHashMap<>();

    private volatile boolean anyOpen;
    private volatile Refusal lastRetired = new Refusal(null, "");

    synchronized void add(LaneTracker ordering, int pe, @Nullable Thread caller, String why) {
        Origin origin = new Origin(ordering, pe, caller);
        open.put(origin, new Refusal(origin, why));
        anyOpen = true;
    }

    /** A quiet reads this as it begins, and passes it to {@link #take}. */
    Refusal lastRetired() {
        return lastRetired;
    }

    /** Returns what the current thread's quiet has to throw, or null. */
    @Nullable
    String take(LaneTracker ordering, int pe, Refusal retiredBefore) {
        return anyOpen || lastRetired != retiredBefore ? takeAll(ordering, pe, retiredBefore) : null;
    }

    private synchronized @Nullable String takeAll(LaneTracker ordering, int pe, Refusal retiredBefore) {
        List<Refusal> candidates = new ArrayList<>(open.values());
        for (Refusal late = retiredBefore.nextRetired; late != null; late = late.nextRetired) {
            candidates.add(late);
        }
        Thread current = Thread.currentThread();
        String message = null;
        for (Refusal refusal : candidates) {
            Origin origin = refusal.origin;
            if (origin == null || !ordering.covers(origin.ordering()) || (pe != ANY_PE && pe != origin.pe())) {
                continue;
            }
            Thread caller = origin.caller();
            boolean own = current.equals(caller);
            if (refusal.told.add(current) && (own || message == null)) {
                message = own || caller == null ? refusal.why : refusal.why + "; it was started by " + caller;
            }
            if ((own || (caller != null && !caller.isAlive())) && open.remove(origin, refusal)) {
                lastRetired.nextRetired = refusal;
                lastRetired = refusal;
            }
        }
        anyOpen = !open.isEmpty();
        return message;
    }
}
