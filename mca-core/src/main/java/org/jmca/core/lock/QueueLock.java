package org.jmca.core.lock;

import static org.jmca.core.lock.Place.NOBODY;
import static org.jmca.core.lock.Place.NO_PE;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lock.Place.State;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One PE's part of a queue lock after Mellor-Crummey and Scott. Only the queue's tail is a symmetric word, so a free
 * lock costs one atomic to take and one to release. Waiters link up, and get the lock, by message.
 *
 * <p>A waiter that gives up leaves its place in the queue, and the holder skips it while it unlocks. So when
 * {@link #release} returns, the lock is either free or held.
 */
public final class QueueLock {
    /** How often a parked waiter looks whether the lock has been freed, which nothing announces. */
    private static final long RECHECK_NANOS = 1_000_000_000;

    private final Object name;
    private final Supplier<AtomicRoute> tail;
    private final LockPlaces places;
    private final JobState job;
    private final Progress progress;
    private final ClosingPeers closing;
    /** New waiters that may give up resume these, so that retrying does not make the queue grow without bound. */
    private final Queue<Place> abandoned = new ConcurrentLinkedQueue<>();

    private @Nullable Place held;

    /**
     * @param name what reports call the lock
     * @param tail leads to the word that holds the id of the queue's last place, and throws once the lock is freed
     */
    public QueueLock(
            Object name,
            Supplier<AtomicRoute> tail,
            LockPlaces places,
            JobState job,
            Progress progress,
            ClosingPeers closing) {
        this.name = name;
        this.tail = tail;
        this.places = places;
        this.job = job;
        this.progress = progress;
        this.closing = closing;
    }

    /** Takes the lock if it is free. */
    public boolean tryAcquire() {
        Place place = places.take(this, false);
        if (tail.get().compareAndExchange(0, NOBODY, place.id()) != NOBODY) {
            places.release(place);
            return false;
        }
        place.hold();
        held = place;
        return true;
    }

    /** Waits for the lock, whatever the interrupt flag says. */
    public void acquire() {
        Place place = enqueue(false);
        awaitTurn(place, false, Progress.FOREVER);
        held = place;
    }

    /** Waits for the lock, and returns false if the time runs out or the thread is interrupted first. */
    public boolean acquireOrGiveUp(long timeoutNanos) {
        Place place = resumeOrEnqueue();
        boolean gaveUp;
        try {
            awaitTurn(place, true, timeoutNanos);
        } finally {
            gaveUp = place.abandon();
        }
        if (gaveUp) {
            abandoned.add(place);
            return false;
        }
        held = place;
        return true;
    }

    /** Passes the lock to the first waiter that has not given up, or leaves it free. */
    public void release() {
        Place place = Objects.requireNonNull(held);
        long last = place.id();
        while (last != NOBODY) {
            boolean free = place.successor() == NOBODY && tail.get().compareAndExchange(0, last, NOBODY) == last;
            if (!free) {
                awaitSuccessor(place);
            }
            if (last != place.id()) {
                send(LockPlaces.FORGET, last, NOBODY);
            }
            last = free ? NOBODY : passOn(place);
        }
        places.release(place);
    }

    private Place resumeOrEnqueue() {
        for (Place place; (place = abandoned.poll()) != null; ) {
            if (place.resume(this)) {
                return place;
            }
        }
        return enqueue(true);
    }

    private Place enqueue(boolean mayGiveUp) {
        Place place = places.take(this, mayGiveUp);
        long ahead = tail.get().fetch(AtomicOp.SWAP, 0, place.id());
        if (ahead == NOBODY) {
            place.hold();
        } else {
            send(LockPlaces.LINK, ahead, place.id());
        }
        return place;
    }

    /** Grants the lock to the successor. Returns that one's id if it has declined, and else {@link Place#NOBODY}. */
    private long passOn(Place place) {
        if (!Place.mayGiveUp(place.successor())) {
            send(LockPlaces.GRANT, place.successor(), place.id());
            return NOBODY;
        }
        long next = place.beginOffer();
        send(LockPlaces.GRANT, next, place.id());
        for (long wait = ProgressEngine.POLLING; place.state() == State.OFFERING; ) {
            wait = progress.shouldPark(wait)
                    ? place.park(progress, wait, name, () -> place.state() != State.OFFERING, Progress.FOREVER)
                    : progress.idle(wait, name);
        }
        return place.state() == State.PASSED_ON ? NOBODY : next;
    }

    /** Only a wait without a timeout ends the job because of a deserter: the others end by themselves. */
    private void awaitTurn(Place place, boolean interruptible, long timeoutNanos) {
        boolean timed = timeoutNanos != Progress.FOREVER;
        long start = timed ? System.nanoTime() : 0;
        for (long wait = ProgressEngine.POLLING; place.state() == State.WAITING; ) {
            long left = timed ? timeoutNanos - (System.nanoTime() - start) : Progress.FOREVER;
            if (left <= 0 || (interruptible && Thread.currentThread().isInterrupted())) {
                return;
            }
            if (!progress.shouldPark(wait)) {
                wait = progress.idle(wait, name);
                continue;
            }
            BooleanSupplier ready = () -> place.state() != State.WAITING
                    || (!timed && place.deserter() != NO_PE)
                    || (interruptible && Thread.currentThread().isInterrupted());
            wait = place.park(progress, wait, name, ready, Math.min(left, RECHECK_NANOS));
            job.check();
            var _ = tail.get(); // It throws if the lock has been freed meanwhile.
            if (!timed && place.deserter() != NO_PE) {
                failBecauseOf(place.deserter());
            }
        }
    }

    /** Waits for the link from a thread that has made itself the tail. Its PE's {@code close} may have cut it short. */
    private void awaitSuccessor(Place place) {
        for (long wait = ProgressEngine.POLLING; place.successor() == NOBODY; ) {
            if (!progress.shouldPark(wait)) {
                wait = progress.idle(wait, name);
                continue;
            }
            int newcomer = Place.peOf(tail.get().read(0));
            if (closing.isClosing(newcomer) && place.successor() == NOBODY) {
                failBecauseOf(newcomer);
            }
            wait = place.park(progress, wait, name, () -> place.successor() != NOBODY, RECHECK_NANOS);
        }
    }

    private void send(int kind, long target, long argument) {
        try {
            places.send(kind, target, argument);
        } catch (RuntimeException unreachable) {
            job.checkAfterSuspicion();
            throw unreachable;
        }
        progress.flush();
    }

    /** The lock is lost for good, and so is every PE that needs it. */
    private void failBecauseOf(int deserter) {
        String message = "PE " + deserter + " called close() while it held or awaited " + name
                + ", which other PEs are waiting for; unlock before closing";
        job.end(Ending.deadlock(job.myPe(), message));
        job.check();
    }
}
