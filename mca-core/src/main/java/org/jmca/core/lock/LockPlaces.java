package org.jmca.core.lock;

import static org.jmca.core.lock.Place.NOBODY;
import static org.jmca.core.lock.Place.NO_PE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;

/**
 * This PE's places in the queues of all locks, and the messages between places. Unlike a store to a neighbour's
 * memory, a message wakes a PE whose threads are all parked.
 */
public final class LockPlaces implements Receiver {
    /** The argument has queued up behind the target. */
    static final int LINK = 0;
    /** The lock goes from the argument to the target, which answers if it may give up. */
    static final int GRANT = 1;
    /** Nobody refers to the target, a skipped place, any more. */
    static final int FORGET = 2;

    private static final int TAKEN = 3;
    private static final int DECLINED = 4;
    /** The PE in the argument has closed somewhere ahead of the target. */
    private static final int DESERTED = 5;

    private final JobState job;
    private final Channel channel;
    private final List<Place> places = new ArrayList<>();
    private final Deque<Place> unused = new ArrayDeque<>();

    public LockPlaces(JobState job, Network network) {
        this.job = job;
        this.channel = network.channel("core.locks", this);
    }

    /** For a PE that has been in {@code close} for a while: tells those behind its threads that they wait in vain. */
    public void reportDeserted() {
        for (int slot = 0; slot < count(); slot++) {
            Place place = placeAt(slot);
            if (place.state() == Place.State.WAITING || place.state() == Place.State.HOLDING) {
                desert(place, job.myPe());
            }
        }
    }

    @Override
    public void receive(
            int source, int kind, long target, long argument, long c, long d, MemorySegment buffer, long at, int size) {
        handle(kind, target, argument);
    }

    synchronized Place take(QueueLock lock, boolean mayGiveUp) {
        Place place = unused.pollLast();
        if (place == null) {
            place = new Place(places.size());
            places.add(place);
        }
        place.begin(lock, job.myPe(), mayGiveUp);
        return place;
    }

    synchronized void release(Place place) {
        place.clear();
        unused.addLast(place);
    }

    /** Sends a message to a place. It never waits, so handlers use it too. */
    void send(int kind, long target, long argument) {
        if (Place.peOf(target) == job.myPe()) {
            handle(kind, target, argument);
        } else {
            channel.post(Place.peOf(target), kind, target, argument, 0, 0);
        }
    }

    private void handle(int kind, long target, long argument) {
        Place place = placeAt(Place.slotOf(target));
        switch (kind) {
            case LINK -> link(place, argument);
            case GRANT -> grant(place, target, argument);
            case FORGET -> release(place);
            case TAKEN -> place.onAnswer(true);
            case DECLINED -> {
                if (argument != NOBODY) {
                    place.link(argument);
                }
                place.onAnswer(false);
            }
            case DESERTED -> desert(place, (int) argument);
            default -> throw new IllegalArgumentException("no lock message is of kind " + kind);
        }
    }

    private void link(Place place, long successor) {
        long holder;
        int deserter;
        synchronized (place) {
            place.link(successor);
            holder = place.skippedBy();
            deserter = place.deserter();
        }
        if (holder != NOBODY) {
            send(LINK, holder, successor);
        } else if (deserter != NO_PE) {
            send(DESERTED, successor, deserter);
        }
    }

    private void grant(Place place, long id, long holder) {
        boolean taken;
        long successor;
        synchronized (place) {
            taken = place.grant(holder);
            successor = place.successor();
        }
        if (Place.mayGiveUp(id)) {
            send(taken ? TAKEN : DECLINED, holder, successor);
        }
    }

    /** Passes the news down the queue. It is a loop, since thousands of this PE's places may follow each other. */
    private void desert(Place first, int deserter) {
        for (Place place = first; ; ) {
            long successor;
            synchronized (place) {
                successor = place.desert(deserter) ? place.successor() : NOBODY;
            }
            if (successor == NOBODY) {
                return;
            }
            if (Place.peOf(successor) != job.myPe()) {
                send(DESERTED, successor, deserter);
                return;
            }
            place = placeAt(Place.slotOf(successor));
        }
    }

    private synchronized Place placeAt(int slot) {
        return places.get(slot);
    }

    private synchronized int count() {
        return places.size();
    }
}
