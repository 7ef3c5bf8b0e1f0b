package org.jmca.testkit;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;
import org.jspecify.annotations.Nullable;

/** Remote memory access on the fabric. The initiator's polls carry it out, in any order that {@link Rail} allows. */
final class SimRail implements Rail {
    private static final int ATOMIC_PAUSE_SPINS = 20;

    private final Simulation simulation;
    private final SimNode source;
    private final SimNode target;
    private final FaultSchedule faults;
    private final boolean atomics;
    private final int maxNative;
    private final int maxOnHeap;
    private final int capacity;
    private final List<Operation> pending = new ArrayList<>();

    private enum Kind {
        PUT,
        GET,
        ATOMIC,
        FLUSH
    }

    private record Operation(Kind kind, long due, Runnable effect) {}

    SimRail(Simulation simulation, SimNode source, SimNode target, int index) {
        this.simulation = simulation;
        this.source = source;
        this.target = target;
        this.faults = simulation.faults(source.pe, target.pe, 2 + index);
        this.atomics = index == 0 && simulation.options.deviceAtomics();
        this.maxNative = faults.among(1 << 20, 4096 + 8, 65536);
        this.maxOnHeap = faults.among(8192, Endpoint.MIN_PAYLOAD, 65536 - 8);
        this.capacity = faults.among(64, 1, 4, 16);
    }

    @Override
    public int maxTransfer(MemorySegment local) {
        return local.isNative() ? maxNative : maxOnHeap;
    }

    @Override
    public boolean tryPut(
            int segment, long offset, MemorySegment local, long from, int length, @Nullable Completion released) {
        checkLength(length, released == null ? Endpoint.MIN_PAYLOAD : maxTransfer(local));
        MemorySegment data = local.asSlice(from, length);
        if (released != null && faults.oneIn(2)) {
            return offer(Kind.PUT, () -> {
                write(segment, offset, data);
                released.complete(0);
            });
        }
        // The source is released long before the data lands.
        MemorySegment copy = MemorySegment.ofArray(new long[Math.ceilDiv(length, Long.BYTES)])
                .asSlice(0, length)
                .copyFrom(data);
        synchronized (this) {
            boolean accepted = offer(Kind.PUT, () -> write(segment, offset, copy));
            if (accepted && released != null) {
                source.complete(() -> released.complete(0));
            }
            return accepted;
        }
    }

    /** Writes the end first, since the words of a put may land in any order. */
    private void write(int segment, long offset, MemorySegment data) {
        MemorySegment remote = remote(segment, offset, data.byteSize());
        long half = (data.byteSize() / 2) & -Long.BYTES;
        VarHandle.releaseFence();
        remote.asSlice(half).copyFrom(data.asSlice(half));
        remote.copyFrom(data.asSlice(0, half));
        VarHandle.fullFence();
    }

    @Override
    public boolean tryGet(int segment, long offset, MemorySegment local, long from, int length, Completion arrived) {
        checkLength(length, maxTransfer(local));
        MemorySegment destination = local.asSlice(from, length);
        return offer(Kind.GET, () -> {
            if (!arrived.isAbandoned()) {
                destination.copyFrom(remote(segment, offset, length));
            }
            VarHandle.acquireFence();
            arrived.complete(0);
        });
    }

    @Override
    public boolean tryFlush(Completion done) {
        // It queues behind the completions of the puts that were released early.
        return offer(Kind.FLUSH, () -> source.complete(() -> done.complete(0)));
    }

    @Override
    public boolean hasAtomics() {
        return atomics;
    }

    @Override
    public boolean tryFetchAdd(int segment, long offset, long value, @Nullable Completion fetched) {
        return atomic(segment, offset, old -> old + value, fetched);
    }

    @Override
    public boolean tryCompareSwap(int segment, long offset, long expected, long value, Completion fetched) {
        return atomic(segment, offset, old -> old == expected ? value : old, fetched);
    }

    private boolean atomic(int segment, long offset, LongUnaryOperator update, @Nullable Completion fetched) {
        if (!atomics) {
            throw new UnsupportedOperationException("this rail has no atomics");
        }
        return offer(Kind.ATOMIC, () -> {
            MemorySegment word = remote(segment, offset, Long.BYTES);
            long old;
            synchronized (target) {
                old = word.get(JAVA_LONG, 0);
                for (int i = 0; i < ATOMIC_PAUSE_SPINS; i++) {
                    Thread.onSpinWait(); // A CPU's atomic that falls in here is lost, as with an adapter.
                }
                long value = update.applyAsLong(old);
                if (value != old) {
                    word.set(JAVA_LONG, 0, value);
                }
            }
            if (fetched != null) {
                fetched.complete(old);
            }
        });
    }

    private MemorySegment remote(int segment, long offset, long length) {
        MemorySegment memory = target.exposed.get(segment);
        if (memory == null) {
            throw new IllegalStateException("PE " + target.pe + " has not exposed segment " + segment);
        }
        return memory.asSlice(offset, length);
    }

    private static void checkLength(int length, int most) {
        if (length > most) {
            throw new IllegalArgumentException(length + " bytes are past this rail's limit of " + most);
        }
    }

    private synchronized boolean offer(Kind kind, Runnable effect) {
        source.connect(target);
        boolean accepted = !source.isGone() && !target.isGone() && pending.size() < capacity && !faults.oneIn(20);
        if (accepted) {
            pending.add(new Operation(kind, faults.due(), effect));
        }
        (accepted ? source.railOperations : source.refusals).incrementAndGet();
        source.signal();
        return accepted;
    }

    /** Carries out one operation that is due and need not wait for another. Returns whether there was one. */
    boolean advance(long now) {
        Operation next = take(now);
        if (next == null) {
            return false;
        }
        simulation.lockstep.stirred(source.pe);
        try {
            next.effect.run();
        } catch (IllegalStateException e) {
            if (!target.isGone()) { // Otherwise its heap went with it, and the loss is reported.
                throw e;
            }
        }
        return true;
    }

    private synchronized @Nullable Operation take(long now) {
        if (target.isGone()) {
            pending.clear();
        }
        int chosen = -1;
        boolean afterAtomic = false;
        for (int i = 0; i < pending.size(); i++) {
            Operation operation = pending.get(i);
            boolean free = i == 0 || (operation.kind != Kind.FLUSH && !(operation.kind == Kind.ATOMIC && afterAtomic));
            if (free && operation.due - now <= 0 && (chosen < 0 || faults.oneIn(2))) {
                chosen = i;
            }
            if (operation.kind == Kind.PUT) {
                break;
            }
            afterAtomic |= operation.kind == Kind.ATOMIC;
        }
        return chosen < 0 ? null : pending.remove(chosen);
    }

    /** How long until the oldest operation is due, or {@link Long#MAX_VALUE} if there is none. */
    synchronized long dueIn(long now) {
        return pending.isEmpty() ? Long.MAX_VALUE : pending.getFirst().due - now;
    }
}
