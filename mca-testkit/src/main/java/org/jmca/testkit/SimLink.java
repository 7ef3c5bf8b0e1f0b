package org.jmca.testkit;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** The messages from one PE to another. The sender has it as its endpoint, and the receiver takes from it. */
final class SimLink implements Endpoint {
    /** The largest {@link #maxPayload} of any link. */
    static final int LARGEST_PAYLOAD = 32 * 1024;

    private static final int SHORTEST_LOAN = 256;

    private final Simulation simulation;
    final SimNode source;
    private final SimNode target;
    private final Progress progress;
    private final List<Rail> rails;
    private final FaultSchedule faults;
    private final int maxPayload;
    private final int capacity;

    // Guarded by this.
    private final Queue<Message> coalesced = new ArrayDeque<>();
    private final Queue<Message> wire = new ArrayDeque<>();
    private int unreturned;
    private boolean connected;
    private boolean senderWaits;

    /** {@code returned} is null if the payload is a copy. */
    record Message(
            int tag,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            @Nullable Completion returned,
            long due,
            int round) {}

    SimLink(Simulation simulation, SimNode source, SimNode target, Progress progress, List<Rail> rails) {
        this.simulation = simulation;
        this.source = source;
        this.target = target;
        this.progress = progress;
        this.rails = rails;
        this.faults = simulation.faults(source.pe, target.pe, 0);
        FaultSchedule ofPair = simulation.faults(Math.min(source.pe, target.pe), Math.max(source.pe, target.pe), 1);
        this.maxPayload = ofPair.among(8192, MIN_PAYLOAD, MIN_PAYLOAD + 8, 4096 - 24, LARGEST_PAYLOAD);
        this.capacity = faults.among(256, 1, 3, 16, 64);
    }

    @Override
    public int maxPayload() {
        return maxPayload;
    }

    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        // A killed PE's words go nowhere. Refusing them would keep it trying, and its job from ending.
        return source.isKilled() || offer(tag, a, b, c, d, payload.asSlice(offset, length), null);
    }

    @Override
    public boolean borrows(MemorySegment payload, int length) {
        return simulation.options.lending() && length >= SHORTEST_LOAN;
    }

    @Override
    public boolean tryLend(
            int tag,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned) {
        if (!borrows(payload, length)) {
            throw new IllegalArgumentException("this payload was lent though borrows() said no");
        }
        return offer(tag, a, b, c, d, payload.asSlice(offset, length), returned);
    }

    private synchronized boolean offer(
            int tag, long a, long b, long c, long d, MemorySegment payload, @Nullable Completion returned) {
        if (payload.byteSize() > maxPayload) {
            throw new IllegalArgumentException(payload.byteSize() + " bytes are past maxPayload, " + maxPayload);
        }
        if (!hasRoom()) {
            source.refusals.incrementAndGet();
            return false;
        }
        MemorySegment kept = returned == null ? MemorySegment.ofArray(payload.toArray(ValueLayout.JAVA_BYTE)) : payload;
        coalesced.add(new Message(tag, a, b, c, d, kept, returned, faults.due(), simulation.lockstep.round()));
        if (returned != null) {
            unreturned++;
            source.loans.incrementAndGet();
        }
        if (faults.oneIn(2)) {
            progress.runSoon();
        } else {
            flush();
        }
        simulation.sent(source, (int) payload.byteSize());
        return true;
    }

    private boolean hasRoom() {
        watch();
        if (source.isGone() || target.isGone()) {
            return false;
        }
        if (coalesced.size() + wire.size() >= capacity) {
            senderWaits = true;
            flush();
            return false;
        }
        if (faults.oneIn(20)) {
            source.signal();
            return false;
        }
        return true;
    }

    synchronized void flush() {
        if (!coalesced.isEmpty() && !source.isGone()) {
            wire.addAll(coalesced);
            coalesced.clear();
            target.signal();
        }
    }

    /** For the receiver: the next message, whether or not it is due. */
    synchronized @Nullable Message peek() {
        return wire.peek();
    }

    /** For the receiver, when it has read the next message. */
    synchronized void remove() {
        Completion returned = wire.remove().returned();
        if (returned != null) {
            source.complete(() -> {
                settle();
                returned.complete(0);
            });
        }
        if (senderWaits) {
            senderWaits = false;
            source.signal();
        }
    }

    private synchronized void settle() {
        unreturned--;
    }

    synchronized boolean drained() {
        return target.isGone() || (coalesced.isEmpty() && unreturned == 0);
    }

    @Override
    public List<Rail> rails() {
        return rails;
    }

    @Override
    public synchronized void watch() {
        if (!connected) {
            connected = true;
            target.inbound.add(this);
            source.connect(target);
        }
    }
}
