package org.jmca.spml.ikrit;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.component.Log;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** A free list of requests that grows in steps up to a limit. Taking and giving need no lock. */
final class RequestPool {
    private static final int END = -1;

    private final String kind;
    private final String exhausted;
    private final int max;
    private final int step;
    private final Job job;
    private final Progress progress;
    private final Log log;
    // The first free index in the low half. The high half counts changes, so that a stale compare-and-set fails.
    private final AtomicLong head = new AtomicLong(Integer.toUnsignedLong(END));
    private volatile List<Request> all = List.of();

    RequestPool(String kind, Settings settings, Job job, Progress progress, Log log) {
        this.kind = kind;
        this.exhausted = "a free " + kind + " request (spml_ikrit_free_list_max)";
        this.max = settings.poolMax();
        this.step = settings.poolStep();
        this.job = job;
        this.progress = progress;
        this.log = log;
        grow(settings.poolStart());
    }

    String kind() {
        return kind;
    }

    Job job() {
        return job;
    }

    Progress progress() {
        return progress;
    }

    /** Takes a request for a transfer with a PE, and drives progress while the pool is exhausted. */
    Request take(int pe) {
        long wait = Progress.START;
        while (true) {
            long seen = head.get();
            if ((int) seen != END) {
                Request first = all.get((int) seen);
                if (head.compareAndSet(seen, changed(seen, first.next))) {
                    first.begin(pe);
                    return first;
                }
            } else if (all.size() < max) {
                grow(step);
            } else if (progress.shouldPark(wait)) {
                wait = progress.watch(wait, exhausted, () -> (int) head.get() != END, Progress.FOREVER);
            } else {
                wait = progress.idle(wait, exhausted);
            }
        }
    }

    void give(Request request) {
        long seen;
        do {
            seen = head.get();
            request.next = (int) seen;
        } while (!head.compareAndSet(seen, changed(seen, request.index())));
    }

    /** The request that waits for this reply from this PE, if there is one. Any id is safe to ask for. */
    @Nullable
    Request find(int source, long id) {
        List<Request> requests = all;
        int index = (int) id;
        Request request = index >= 0 && index < requests.size() ? requests.get(index) : null;
        return request != null && request.awaits(source, id) ? request : null;
    }

    private synchronized void grow(int count) {
        int before = all.size();
        int after = Math.min(max, before + count);
        if (after == before || (int) head.get() != END) {
            return;
        }
        List<Request> grown = new ArrayList<>(all);
        for (int index = before; index < after; index++) {
            grown.add(new Request(this, index));
        }
        all = grown;
        for (int index = before; index < after; index++) {
            give(grown.get(index));
        }
        if (log.enabled(Log.INFO)) {
            log.log(Log.INFO, "the " + kind + " pool has " + after + " requests");
        }
    }

    private static long changed(long head, int first) {
        return ((head >>> 32) + 1) << 32 | Integer.toUnsignedLong(first);
    }
}
