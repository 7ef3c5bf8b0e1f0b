package org.jmca.amo.ucp;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** The fixed set of fetching atomics that can be under way, which bounds the replies that a target may owe this PE. */
final class Requests {
    private static final long NO_ID = 0;
    private static final long ID_LIMIT = 1L << 48;

    private final Request[] slots;
    private final Job job;
    private final Progress progress;

    Requests(int limit, Job job, Progress progress) {
        this.job = job;
        this.progress = progress;
        slots = new Request[limit];
        for (int index = 0; index < limit; index++) {
            slots[index] = new Request(index);
        }
    }

    /** Takes a request for an operation on a PE, and drives progress while all are in use. */
    Request start(int pe) {
        int first = (int) (Thread.currentThread().threadId() % slots.length);
        for (long wait = Progress.START; ; wait = awaitFree(wait)) {
            for (int i = 0; i < slots.length; i++) {
                Request request = slots[(first + i) % slots.length];
                if (request.tryStart(pe)) {
                    return request;
                }
            }
        }
    }

    private long awaitFree(long wait) {
        String what = "a free request (amo_ucp_max_requests)";
        return progress.shouldPark(wait)
                ? progress.watch(wait, what, this::anyFree, Progress.FOREVER)
                : progress.idle(wait, what);
    }

    private boolean anyFree() {
        for (Request request : slots) {
            if (!request.taken.get()) {
                return true;
            }
        }
        return false;
    }

    /** The request that waits for this reply from this PE, if there is one. Any id is safe to ask for. */
    @Nullable
    Request find(int source, long id) {
        Request request = slots[Math.floorMod(id, slots.length)];
        return id != NO_ID && request.awaitedId == id && request.pe == source ? request : null;
    }

    /** One thread's wait for one result. */
    final class Request implements Completion {
        private final AtomicBoolean taken = new AtomicBoolean();
        // Each use has a new id, so that a repeated reply cannot answer a later request.
        private long id;
        private int pe;
        private long value;
        private @Nullable String refusal;
        private volatile long awaitedId;

        private Request(int index) {
            id = index;
        }

        private boolean tryStart(int target) {
            if (taken.get() || !taken.compareAndSet(false, true)) {
                return false;
            }
            id = (id + slots.length < ID_LIMIT ? id : id % slots.length) + slots.length;
            pe = target;
            refusal = null;
            awaitedId = id;
            return true;
        }

        long id() {
            return id;
        }

        @Override
        public void complete(long result) {
            value = result;
            awaitedId = NO_ID;
        }

        void refuse(String why) {
            refusal = why;
            awaitedId = NO_ID;
        }

        /** Waits for the result and gives the request back. If the job fails it stays taken: a reply may yet come. */
        long finish() {
            for (long wait = Progress.START; awaitedId != NO_ID; ) {
                wait = progress.shouldPark(wait)
                        ? progress.watch(wait, this, () -> awaitedId == NO_ID, Progress.FOREVER)
                        : progress.idle(wait, this);
            }
            long result = value;
            String why = refusal;
            taken.setRelease(false);
            if (why != null) {
                throw job.error(why);
            }
            return result;
        }

        @Override
        public String toString() {
            return "the result of an atomic on PE " + pe;
        }
    }
}
