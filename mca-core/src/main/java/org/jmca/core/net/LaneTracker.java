package org.jmca.core.net;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.PeerTable;
import org.jspecify.annotations.Nullable;

/**
 * Core's {@link Ordering}. A fence only increments a counter. The first later operation to a peer with several paths
 * notes what had been issued, and waits for the other paths to get that far, so a fence costs nothing where there is one
 * path. The root tracker also holds the lanes of all others, and its monitor guards every change to a set of lanes.
 */
public final class LaneTracker implements Ordering {
    final LaneTracker root;
    final Progress progress;
    final Refusals refusals;
    final AtomicLong fences = new AtomicLong();

    private final Job job;
    private final Network network;
    private final PeerTable<LaneSet> peers;
    private final LaneSet lanes = new LaneSet();

    /** Lanes to mapped peers. Plain stores would overtake them unseen, so a fence completes them at once. */
    private final LaneSet mappedLanes = new LaneSet();

    private final List<Runnable> closeActions = new ArrayList<>();
    private volatile boolean closed;

    /** Makes a PE's root ordering. */
    public LaneTracker(Job job, Progress progress, Network network) {
        this(job, progress, network, null);
    }

    private LaneTracker(Job job, Progress progress, Network network, @Nullable LaneTracker root) {
        this.job = job;
        this.progress = progress;
        this.network = network;
        this.root = root == null ? this : root;
        this.refusals = root == null ? new Refusals() : root.refusals;
        this.peers = root == null ? new PeerTable<>(job.nPes(), _ -> new LaneSet()) : root.peers;
    }

    @Override
    public Lane lane(int pe, Object path, LongConsumer marker) {
        boolean mapped = network.endpoint(pe).isMapped();
        CountedLane lane = new CountedLane(this, pe, peers.get(pe), path, marker);
        synchronized (root) {
            checkOpen();
            lane.siblings.add(lane);
            add(lane, mapped);
            if (this != root) {
                root.add(lane, mapped);
            }
        }
        return lane;
    }

    private void add(CountedLane lane, boolean mapped) {
        lanes.add(lane);
        if (mapped) {
            mappedLanes.add(lane);
        }
    }

    @Override
    public void fence() {
        VarHandle.releaseFence();
        if (lanes.all().length > 0) {
            fences.incrementAndGet();
            complete(mappedLanes);
        }
    }

    /** Fencing the other peers too is allowed, and costs them a wait only if they have work on two paths. */
    @Override
    public void fence(int pe) {
        fence();
    }

    @Override
    public void quiet() {
        quiet(lanes, Refusals.ANY_PE);
    }

    @Override
    public void quiet(int pe) {
        quiet(peers.get(pe), pe);
    }

    private void quiet(LaneSet some, int pe) {
        Refusals.Refusal lastRetired = refusals.lastRetired();
        complete(some);
        VarHandle.fullFence();
        // Once the job has stopped, a get may complete without its data.
        job.check();
        String why = refusals.take(this, pe, lastRetired);
        if (why != null) {
            throw job.error(why);
        }
    }

    /** All markers go out before the first wait, so that their round trips overlap. */
    private void complete(LaneSet some) {
        CountedLane[] all = some.all();
        boolean unfinished = false;
        for (CountedLane lane : all) {
            unfinished |= covers(lane.owner) && lane.markIfUnfinished();
        }
        for (int i = 0; unfinished && i < all.length; i++) {
            if (covers(all[i].owner)) {
                all[i].awaitMarkers();
            }
        }
    }

    @Override
    public Ordering newOrdering() {
        return new LaneTracker(job, progress, network, root);
    }

    @Override
    public void onClose(Runnable action) {
        if (this == root) {
            return;
        }
        synchronized (root) {
            checkOpen();
            closeActions.add(action);
        }
    }

    @Override
    public void close() {
        try {
            quiet();
        } finally {
            if (this != root) {
                dropLanes().forEach(Runnable::run);
            }
        }
    }

    /** Returns the close actions, which must run without the lock. */
    private List<Runnable> dropLanes() {
        synchronized (root) {
            closed = true;
            for (CountedLane lane : lanes.all()) {
                lane.siblings.removeAllOf(this);
            }
            for (LaneSet set : List.of(lanes, mappedLanes, root.lanes, root.mappedLanes)) {
                set.removeAllOf(this);
            }
            List<Runnable> actions = List.copyOf(closeActions);
            closeActions.clear();
            return actions;
        }
    }

    /** Whether this ordering's {@code quiet} concerns the other's operations. */
    boolean covers(LaneTracker other) {
        return this == root || this == other;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this context is closed");
        }
    }
}
