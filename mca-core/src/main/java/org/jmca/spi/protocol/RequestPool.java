package org.jmca.spi.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free list of reusable requests, which grows in steps up to a limit. All but {@link #take} is for progress
 * context too.
 *
 * <p>A peer that is paused could tie up every request. So each peer may have a sixteenth of the limit, and at least one
 * request, even while the pool is at its limit.
 *
 * @param <R> {@link Request}, or a protocol's subclass of it
 */
public final class RequestPool<R extends Request> {
    /** The most requests that a pool can have. */
    public static final int MAX_SIZE = 1 << 20;

    private static final int END = -1;
    private static final int SHARES = 16;

    /**
     * How large a pool is.
     *
     * @param initial how many requests it starts with, up to {@code max}
     * @param step how many it adds when it is empty
     * @param max how many it may grow to, from 1 to {@link #MAX_SIZE}
     * @param parameter the parameter that sets {@code max}, to be named in the report of a hang
     */
    public record Size(int initial, int step, int max, String parameter) {
        /** Checks the range of each number. */
        public Size {
            if (initial < 0 || step < 1 || max < 1 || max > MAX_SIZE) {
                throw new IllegalArgumentException("a pool cannot start with " + initial + " requests and grow by "
                        + step + " up to " + max + "; its limit is from 1 to " + MAX_SIZE);
            }
        }
    }

    final String operation;
    final Job job;
    final Progress progress;

    private final Size size;
    private final Supplier<R> factory;
    private final Log log;
    private final String exhausted;
    private final int share;
    private final AtomicInteger inUse = new AtomicInteger();
    private final AtomicIntegerArray inUseByPeer;

    /** The low half is the first free index. The high half counts changes, so that a stale compare-and-set fails. */
    private final AtomicLong head = new AtomicLong(Integer.toUnsignedLong(END));

    private volatile List<R> all = List.of();

    /** The operation is what messages call a request of this pool, such as "get". */
    public RequestPool(Context context, String operation, Size size, Supplier<R> factory) {
        this.operation = operation;
        this.job = context.get(Job.class);
        this.progress = context.get(Progress.class);
        this.size = size;
        this.factory = factory;
        this.log = context.log();
        this.exhausted = "a free " + operation + " request (" + size.parameter() + ")";
        this.share = Math.max(1, size.max() / SHARES);
        this.inUseByPeer = new AtomicIntegerArray(job.nPes());
        grow(Math.min(size.initial(), size.max()));
    }

    /** Takes a request for an operation with a PE, and drives progress while all are in use. */
    public R take(int pe) {
        R request = tryTake(pe);
        for (long wait = Progress.START; request == null; request = tryTake(pe)) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(
                            wait, exhausted, () -> fits(inUse.get() + 1, inUseByPeer.get(pe) + 1), Progress.FOREVER)
                    : progress.idle(wait, exhausted);
        }
        return request;
    }

    /** Takes a request, or returns null if all are in use. */
    public @Nullable R tryTake(int pe) {
        if (!fits(inUse.incrementAndGet(), inUseByPeer.incrementAndGet(pe))) {
            uncount(pe);
            return null;
        }
        while (true) {
            long seen = head.get();
            if ((int) seen != END) {
                R first = all.get((int) seen);
                if (head.compareAndSet(seen, withFirst(seen, first.nextFree))) {
                    first.begin(pe);
                    return first;
                }
            } else {
                grow(size.step());
            }
        }
    }

    /** The request that waits for a reply with this id from this PE, if there is one. Any id is safe to ask for. */
    public @Nullable R find(int source, long id) {
        List<R> requests = all;
        int index = indexOf(id);
        R request = index < requests.size() ? requests.get(index) : null;
        return request != null && request.awaits(source, id) ? request : null;
    }

    void give(Request request) {
        int pe = request.peer();
        push(request);
        uncount(pe);
    }

    private boolean fits(int total, int ofPeer) {
        return total <= size.max() || (ofPeer <= share && total <= MAX_SIZE);
    }

    private void uncount(int pe) {
        inUseByPeer.decrementAndGet(pe);
        inUse.decrementAndGet();
    }

    private void push(Request request) {
        long seen;
        do {
            seen = head.get();
            request.nextFree = (int) seen;
        } while (!head.compareAndSet(seen, withFirst(seen, indexOf(request.id()))));
    }

    private synchronized void grow(int count) {
        int before = all.size();
        int after = Math.min(before < size.max() ? size.max() : MAX_SIZE, before + count);
        if (after == before || (int) head.get() != END) {
            return;
        }
        List<R> grown = new ArrayList<>(all);
        for (int index = before; index < after; index++) {
            R request = factory.get();
            request.join(this, index);
            grown.add(request);
        }
        all = grown;
        for (R request : grown.subList(before, after)) {
            push(request);
        }
        if (log.enabled(Log.INFO)) {
            log.log(Log.INFO, "the " + operation + " pool has " + after + " requests");
        }
    }

    private static int indexOf(long id) {
        return (int) id & (MAX_SIZE - 1);
    }

    private static long withFirst(long head, int first) {
        return ((head >>> 32) + 1) << 32 | Integer.toUnsignedLong(first);
    }
}
