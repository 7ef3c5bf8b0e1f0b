package org.jmca.spi.protocol;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.core.net.Texts;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Ready-made {@linkplain Lane lanes}, whose operations need no acknowledgement of their own: {@code quiet} sends one
 * <em>marker</em> behind them, and its answer vouches for all. Protocols get this from their context and so share the
 * lanes, which makes it one marker for a put and an atomic together. Asking again returns the same lane, until its
 * ordering is closed.
 */
public final class Lanes {
    // The words of MARKER and ANSWER are the target, the lane's id and the ticket. REFUSAL has the target and a text.
    private static final int MARKER = 0;
    private static final int ANSWER = 1;
    private static final int REFUSAL = 2;

    /** Sends a marker along a protocol's own path. */
    @FunctionalInterface
    public interface Marker {
        /** Sends both words behind the lane's operations, to a PE that passes them to {@link #answer}. It may wait. */
        void send(long laneId, long ticket);
    }

    private record Key(Ordering ordering, int pe, Object path) {}

    private record Flow(int origin, int target) {}

    private final int myPe;
    private final Progress progress;
    private final Channel channel;
    private final Map<Key, MarkedLane> byKey = new HashMap<>();

    /** The flows that have had a refusal since their last marker. Telling each once bounds the queue of replies. */
    private final Set<Flow> refused = new HashSet<>();

    /** The low half of a lane's id is its index here. */
    private volatile @Nullable MarkedLane[] byIndex = {};

    private long opened;

    /** For core, and for a test that stands in for it. A PE has one. */
    public Lanes(Job job, Progress progress, Network network) {
        this.myPe = job.myPe();
        this.progress = progress;
        this.channel = network.channel("core.lanes", this::receive);
    }

    /** The lane of active messages that go straight to a PE, on any channel, and take effect in their handler. */
    public Lane messages(Ordering ordering, int pe) {
        return forwarded(
                ordering, pe, Ordering.MESSAGES, (laneId, ticket) -> channel.send(pe, MARKER, pe, laneId, ticket, 0));
    }

    /** The lane of operations on a rail. For the path, see {@link Ordering#lane}. */
    public Lane rail(Ordering ordering, int pe, Object path, Rail rail) {
        String room = "room on a rail to PE " + pe;
        return forwarded(ordering, pe, path, (laneId, ticket) -> {
            Completion flushed = _ -> onAnswer(pe, laneId, ticket);
            for (long wait = Progress.START; !rail.tryFlush(flushed); ) {
                wait = progress.idle(wait, room);
            }
        });
    }

    /** The lane of a path on which the protocol carries the markers itself, such as one through a relay. */
    public synchronized Lane forwarded(Ordering ordering, int pe, Object path, Marker marker) {
        Key key = new Key(ordering, pe, path);
        MarkedLane marked = byKey.get(key);
        return (marked != null ? marked : open(key, marker)).lane;
    }

    /** In progress context: answers a {@link Marker} whose origin's operations on that target have taken effect. */
    public void answer(int origin, int target, long laneId, long ticket) {
        if (!refused.isEmpty()) {
            refused.remove(new Flow(origin, target));
        }
        VarHandle.fullFence();
        channel.post(origin, ANSWER, target, laneId, ticket, 0);
    }

    /**
     * In progress context: refuses an operation that gets no reply, so that {@code quiet} throws at its origin. Call it
     * on the PE that answers the lane's markers, since an answer must not overtake it.
     *
     * @param target the PE that the operation was for, which is this one unless it relays
     * @param what the operation and its fault, to follow "PE 3 refused ", such as "a put: no such segment"
     */
    public void refuse(int origin, int target, String what) {
        if (refused.add(new Flow(origin, target))) {
            MemorySegment text = Texts.encode(what);
            channel.post(origin, REFUSAL, target, 0, 0, 0, text, 0, (int) text.byteSize());
        }
    }

    private MarkedLane open(Key key, Marker marker) {
        int free = Arrays.asList(byIndex).indexOf(null);
        int index = free < 0 ? byIndex.length : free;
        MarkedLane marked = new MarkedLane(key, ++opened << 32 | index, marker);
        byKey.put(key, marked);
        publish(index, marked);
        key.ordering().onClose(() -> forget(key, index));
        return marked;
    }

    private synchronized void forget(Key key, int index) {
        byKey.remove(key);
        publish(index, null);
    }

    private void publish(int index, @Nullable MarkedLane marked) {
        @Nullable MarkedLane[] changed = Arrays.copyOf(byIndex, Math.max(byIndex.length, index + 1));
        changed[index] = marked;
        byIndex = changed;
    }

    private void receive(
            int source,
            int kind,
            long target,
            long laneId,
            long ticket,
            long d,
            MemorySegment text,
            long at,
            int size) {
        switch (kind) {
            case MARKER -> answer(source, myPe, laneId, ticket);
            case ANSWER -> onAnswer(target, laneId, ticket);
            default -> onRefusal(target, "PE " + source + " refused " + Texts.decode(text, at, size));
        }
    }

    /** Ignores the answer to a marker that was never sent, or whose lane has closed. */
    private void onAnswer(long target, long laneId, long ticket) {
        @Nullable MarkedLane[] all = byIndex;
        int index = (int) laneId;
        MarkedLane marked = index >= 0 && index < all.length ? all[index] : null;
        if (marked != null && marked.id == laneId && marked.pe == target && ticket <= marked.lastTicket.get()) {
            marked.lane.completed(ticket);
        }
    }

    /** The refusal does not say which lane the operation took, so it goes to all that lead to its target. */
    private void onRefusal(long target, String why) {
        for (MarkedLane marked : byIndex) {
            if (marked != null && marked.pe == target) {
                marked.lane.refused(why);
            }
        }
    }

    private static final class MarkedLane {
        final int pe;
        final long id;
        final AtomicLong lastTicket = new AtomicLong();
        final Lane lane;

        MarkedLane(Key key, long id, Marker marker) {
            this.pe = key.pe();
            this.id = id;
            this.lane = key.ordering().lane(pe, key.path(), ticket -> {
                lastTicket.accumulateAndGet(ticket, Math::max);
                marker.send(id, ticket);
            });
        }
    }
}
