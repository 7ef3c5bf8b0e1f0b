package org.jmca.core.net;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Progress;

/**
 * A lane whose tickets are counts of operations. An operation is counted after it is sent, so a marker that is sent
 * after reading the count follows at least that many, whichever threads sent them.
 */
final class CountedLane implements Lane {
    final LaneTracker owner;
    final Object path;

    /** All lanes to the same peer, of every ordering. */
    final LaneSet siblings;

    private final int pe;
    private final LongConsumer marker;
    private final AtomicLong issued = new AtomicLong();
    private final AtomicLong marked = new AtomicLong();
    private final AtomicLong completed = new AtomicLong();
    private final FencePoint rootFence;
    private final FencePoint ownFence;

    CountedLane(LaneTracker owner, int pe, LaneSet siblings, Object path, LongConsumer marker) {
        this.owner = owner;
        this.pe = pe;
        this.siblings = siblings;
        this.path = path;
        this.marker = marker;
        this.rootFence = new FencePoint(owner.root.fences);
        this.ownFence = owner == owner.root ? rootFence : new FencePoint(owner.fences);
    }

    @Override
    public void enter() {
        owner.checkOpen();
        if (siblings.hasSeveralPaths()) {
            awaitOtherPaths();
        }
    }

    private void awaitOtherPaths() {
        for (CountedLane lane : siblings.all()) {
            // Lanes on this path note the fence too, so that this operation does not count as one before it.
            long fenced = Math.max(lane.rootFence.ticket(), lane.owner == owner ? lane.ownFence.ticket() : 0);
            if (lane.completed.get() < fenced && !lane.path.equals(path)) {
                lane.mark(fenced);
                lane.await(fenced);
            }
        }
    }

    @Override
    public void issued() {
        issued.incrementAndGet();
    }

    @Override
    public void completed(long ticket) {
        completed.accumulateAndGet(Math.min(ticket, issued.get()), Math::max);
    }

    @Override
    public void refused(String why) {
        owner.refusals.add(owner, pe, null, why);
    }

    @Override
    public void refused(String why, Thread caller) {
        owner.refusals.add(owner, pe, caller, why);
    }

    @Override
    public void complete() {
        if (markIfUnfinished()) {
            awaitMarkers();
        }
    }

    /** Makes sure that a marker follows all operations so far. Returns false if they are complete already. */
    boolean markIfUnfinished() {
        long ticket = issued.get();
        if (completed.get() >= ticket) {
            return false;
        }
        mark(ticket);
        return true;
    }

    /** Waits for the answers to the markers that have been sent. */
    void awaitMarkers() {
        await(marked.get());
    }

    private void mark(long ticket) {
        if (marked.get() < ticket) {
            marker.accept(ticket);
            marked.accumulateAndGet(ticket, Math::max);
        }
    }

    private void await(long ticket) {
        Progress progress = owner.progress;
        for (long wait = Progress.START; completed.get() < ticket; ) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(wait, this, () -> completed.get() >= ticket, Progress.FOREVER)
                    : progress.idle(wait, this);
        }
    }

    @Override
    public String toString() {
        return "PE " + pe + " to complete earlier operations";
    }

    /** How many operations this lane had when it first noticed an ordering's latest fence. */
    private final class FencePoint {
        private final AtomicLong fences;
        private volatile long fencesSeen;
        private volatile long ticket;

        FencePoint(AtomicLong fences) {
            this.fences = fences;
            this.fencesSeen = fences.get();
        }

        long ticket() {
            if (fencesSeen != fences.get()) {
                noteFence();
            }
            return ticket;
        }

        private synchronized void noteFence() {
            long count = fences.get();
            ticket = issued.get();
            fencesSeen = count;
        }
    }
}
