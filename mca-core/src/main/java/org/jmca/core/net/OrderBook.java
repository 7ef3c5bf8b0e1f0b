package org.jmca.core.net;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code fence} and {@code quiet} across paths. A fence only counts itself; the first later operation to a peer
 * with several paths notes what had been issued, and waits for the other paths to get that far. So a fence costs
 * nothing where there is one path.
 */
public final class OrderBook implements Ordering {
    private final Job job;
    private final Progress progress;
    private final Network network;
    private final Map<Integer, Paths> peers = new ConcurrentHashMap<>();
    private final AtomicLong fences = new AtomicLong();
    private final AtomicReference<@Nullable String> refusal = new AtomicReference<>();
    private volatile CountedLane[] lanes = {};

    /** Lanes to mapped peers. Plain stores would overtake them unseen, so a fence completes them at once. */
    private volatile CountedLane[] bypassed = {};

    public OrderBook(Job job, Progress progress, Network network) {
        this.job = job;
        this.progress = progress;
        this.network = network;
    }

    @Override
    public Lane lane(int pe, Object path, LongConsumer marker) {
        boolean mapped = network.endpoint(pe).isMapped();
        Paths paths = peers.computeIfAbsent(pe, _ -> new Paths());
        CountedLane lane = new CountedLane(pe, paths, path, marker);
        synchronized (this) {
            paths.add(lane);
            lanes = with(lanes, lane);
            bypassed = mapped ? with(bypassed, lane) : bypassed;
        }
        return lane;
    }

    @Override
    public void fence() {
        VarHandle.releaseFence();
        if (lanes.length > 0) {
            fences.incrementAndGet();
            complete(bypassed);
        }
    }

    /** Fencing the other peers too is allowed, and costs them a wait only if they have work on two paths. */
    @Override
    public void fence(int pe) {
        fence();
    }

    @Override
    public void quiet() {
        complete(lanes);
        VarHandle.fullFence();
        if (refusal.get() != null) {
            throwRefusal();
        }
    }

    private void throwRefusal() {
        String why = refusal.getAndSet(null);
        if (why != null) {
            throw job.error(why);
        }
    }

    private static void complete(CountedLane[] some) {
        for (CountedLane lane : some) {
            if (lane.completed.get() < lane.issued.get()) {
                completeUnsettled(some);
                return;
            }
        }
    }

    private static void completeUnsettled(CountedLane[] some) {
        // All markers go out first, so that their round trips overlap.
        for (CountedLane lane : some) {
            lane.request(lane.issued.get());
        }
        for (CountedLane lane : some) {
            lane.complete();
        }
    }

    private static CountedLane[] with(CountedLane[] some, CountedLane lane) {
        CountedLane[] more = Arrays.copyOf(some, some.length + 1);
        more[some.length] = lane;
        return more;
    }

    private static void raise(AtomicLong counter, long value) {
        counter.accumulateAndGet(value, Math::max);
    }

    /** One peer's lanes. */
    private final class Paths {
        volatile CountedLane[] all = {};
        volatile boolean several;
        volatile long fencesSeen;

        void add(CountedLane lane) {
            all = with(all, lane);
            if (!lane.path.equals(all[0].path)) {
                several = true;
            }
        }

        void waitForOthers(CountedLane entered) {
            if (fencesSeen != fences.get()) {
                noteFence();
            }
            for (CountedLane lane : all) {
                long fenced = lane.fenced;
                if (lane.completed.get() < fenced && !lane.path.equals(entered.path)) {
                    lane.await(fenced);
                }
            }
        }

        synchronized void noteFence() {
            long count = fences.get();
            for (CountedLane lane : all) {
                lane.fenced = lane.issued.get();
            }
            fencesSeen = count;
        }
    }

    /**
     * Operations are counted after they are sent. So a marker sent after reading the count follows at least that many,
     * whichever threads sent them.
     */
    private final class CountedLane implements Lane {
        final int pe;
        final Paths paths;
        final Object path;
        final LongConsumer marker;
        final AtomicLong issued = new AtomicLong();
        final AtomicLong requested = new AtomicLong();
        final AtomicLong completed = new AtomicLong();
        volatile long fenced;

        CountedLane(int pe, Paths paths, Object path, LongConsumer marker) {
            this.pe = pe;
            this.paths = paths;
            this.path = path;
            this.marker = marker;
        }

        @Override
        public void enter() {
            if (paths.several) {
                paths.waitForOthers(this);
            }
        }

        @Override
        public void issued() {
            issued.incrementAndGet();
        }

        @Override
        public void completed(long ticket) {
            raise(completed, Math.min(ticket, issued.get()));
        }

        @Override
        public void refused(String why) {
            refusal.compareAndSet(null, why);
        }

        @Override
        public void complete() {
            await(issued.get());
        }

        void request(long ticket) {
            if (requested.get() < ticket) {
                marker.accept(ticket);
                raise(requested, ticket);
            }
        }

        void await(long ticket) {
            request(ticket);
            for (long wait = Progress.START; completed.get() < ticket; ) {
                wait = progress.idle(wait, this);
            }
        }

        @Override
        public String toString() {
            return "PE " + pe + " to complete earlier operations";
        }
    }
}
