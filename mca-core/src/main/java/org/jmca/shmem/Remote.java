package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;
import org.jmca.core.heap.Allocation;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.profile.Call;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/**
 * One PE's copy of a {@link SymmetricArray}. That PE's program takes no part in these calls. A bulk operation moves as many
 * elements as its span has.
 *
 * <p>Puts are unordered until {@link Shmem#fence}, and may be unseen, even by the caller's own gets, until {@link
 * Shmem#quiet}.
 *
 * <p>The atomics on runs of elements, from {@link #accumulate} on, are atomic for each element, against single atomics
 * too. Their spans have equal lengths, and must not overlap the run itself. {@code previous} is off limits until {@link
 * Shmem#quiet}, and not of a confined arena; it may be the same elements as another span of the call. For bytes and
 * shorts these calls throw {@link IllegalArgumentException}.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public abstract sealed class Remote<A>
        permits RemoteLongs, RemoteInts, RemoteDoubles, RemoteFloats, RemoteShorts, RemoteBytes {
    final Route route;

    /** The PE's copy, where single elements are plain loads and stores. */
    final @Nullable MemorySegment mapped;

    /** The same for atomics. It is kept here since an atomic instruction waits for each load that leads to its address. */
    final @Nullable MemorySegment atomicMemory;

    private final @Nullable AtomicRoute atomics;
    private final PiecewiseTransfers pieces;
    private final SymmetricArray<A> array;
    private final Allocation allocation;
    private final @Nullable ShmemContext context;
    private final JobState job;
    private final long length;
    private final int pe;

    /** As in {@link SymmetricArray}. A thread that sees the initial 0 merely takes the slow check. */
    private long limit;

    Remote(SymmetricArray<A> array, int pe, @Nullable ShmemContext context) {
        this.context = context;
        this.array = array;
        this.allocation = array.allocation;
        this.job = array.stack.job();
        this.length = array.length;
        this.limit = length;
        this.pe = pe;
        this.route = Routes.transfers(array, pe, context);
        this.mapped = route.mapped();
        this.atomics = width() >= Integer.BYTES ? Routes.atomics(array, pe, context) : null;
        this.atomicMemory = atomics == null ? null : atomics.mapped();
        this.pieces = new PiecewiseTransfers(route, array.stack.heap().staging(), array.type.width());
    }

    /** Writes elements from {@code index} on. The source may change once this returns. */
    public final void put(long index, Span<A> source) {
        long offset = offsetOf(index, "the source", source);
        try (var _ = timePut(source)) {
            if (source.gaps) {
                pieces.put(index, 1, source.lendBuffer(job), false);
            } else {
                route.put(offset, source.lend(job));
            }
        }
    }

    /** Reads elements from {@code index} on. */
    public final void get(long index, Span<A> destination) {
        long offset = offsetOf(index, "the destination", destination);
        try (var _ = timeGet(destination)) {
            if (destination.gaps) {
                pieces.get(index, 1, destination.lendBufferToFill(job), false);
            } else {
                route.get(offset, destination.lendToFill(job));
            }
        }
    }

    /** Starts a {@link #put}. The source must not change until {@link Shmem#quiet}, nor be of a confined arena. */
    public final void putAsync(long index, Span<A> source) {
        long offset = offsetOf(index, "the source", source);
        try (var _ = timePut(source)) {
            if (source.gaps) {
                pieces.put(index, 1, source.shareBuffer(), true);
            } else {
                route.putAsync(offset, source.share());
            }
        }
    }

    /**
     * Starts a {@link #get}. The destination is off limits until {@link Shmem#quiet}, and not of a confined arena. If it
     * is a strided view with blocks of less than 16 KiB, the call waits for the data.
     */
    public final void getAsync(long index, Span<A> destination) {
        long offset = offsetOf(index, "the destination", destination);
        try (var _ = timeGet(destination)) {
            if (destination.gaps) {
                pieces.get(index, 1, destination.shareBufferToFill(), true);
            } else {
                route.getAsync(offset, destination.shareToFill());
            }
        }
    }

    /** Writes elements at {@code index}, {@code index + stride} and so on. The stride is at least 1. */
    public final void putStrided(long index, long stride, Span<A> source) {
        long step = checkStride(index, stride, "the source", source);
        try (var _ = timePut(source)) {
            pieces.put(index, step, source.lendBuffer(job), false);
        }
    }

    /** Reads the elements at {@code index}, {@code index + stride} and so on. The stride is at least 1. */
    public final void getStrided(long index, long stride, Span<A> destination) {
        long step = checkStride(index, stride, "the destination", destination);
        try (var _ = timeGet(destination)) {
            pieces.get(index, step, destination.lendBufferToFill(job), false);
        }
    }

    /**
     * Does a {@link #put}, and then atomically changes an element of that PE's {@code signals}. Whoever {@linkplain
     * LongArray#await awaits} the signal sees this call's data. An empty source still signals.
     */
    public final void putSignal(
            long index, Span<A> source, LongArray signals, long signalIndex, Signal how, long value) {
        putSignal(index, source, signals, signalIndex, how, value, false);
    }

    /**
     * Starts a {@link #putSignal}, with the rules of {@link #putAsync} for the source. Where the data and the signal take
     * different paths, as with RDMA, the call waits until the data has arrived.
     */
    public final void putSignalAsync(
            long index, Span<A> source, LongArray signals, long signalIndex, Signal how, long value) {
        putSignal(index, source, signals, signalIndex, how, value, true);
    }

    /**
     * Combines each element from {@code index} on with one of the source, atomically. It completes like a {@link #put}.
     *
     * @throws IllegalArgumentException for a bitwise operation on floats or doubles
     */
    public final void accumulate(long index, Span<A> source, Op op) {
        long offset = offsetOfRun(index, "the source", source);
        try (var _ = timePut(source)) {
            atomics().accumulate(op.updating(array.type), offset, source.lendBuffer(job));
        }
    }

    /** Starts an {@link #accumulate} that stores the old values in {@code previous}. */
    public final void getAndAccumulateAsync(long index, Span<A> source, Op op, Span<A> previous) {
        getAndUpdateAsync(index, source, op.updating(array.type), previous);
    }

    /** Starts to replace elements from {@code index} on, atomically, and to store the old values in {@code previous}. */
    public final void getAndSetAsync(long index, Span<A> source, Span<A> previous) {
        getAndUpdateAsync(index, source, new Update(array.type, Update.Kind.REPLACE), previous);
    }

    /**
     * Starts to replace each element from {@code index} on that has the expected bits, atomically, and to store what was
     * there in {@code previous}.
     */
    public final void compareAndExchangeAsync(long index, Span<A> expected, Span<A> source, Span<A> previous) {
        long offset = offsetOfRun(index, "the source", source, previous);
        offsetOfRun(index, "the span 'expected'", expected, previous);
        try (var _ = timePut(source)) {
            atomics()
                    .compareAndExchangeAsync(
                            offset, expected.shareBuffer(), source.shareBuffer(), previous.shareBufferToFill());
        }
    }

    /**
     * The PE's copy for plain loads and stores, if it is mapped into this process, as this PE's own always is and those
     * on its host usually are. It becomes inaccessible when the array is freed.
     */
    public final Optional<MemorySegment> segment() {
        checkUsable();
        return Optional.ofNullable(mapped);
    }

    /** The array and the PE. */
    @Override
    public final String toString() {
        return array + " on PE " + pe;
    }

    final long offsetOf(long index, int width) {
        if (Long.compareUnsigned(index, limit) >= 0) {
            checkUsable();
            Objects.checkIndex(index, length);
        }
        return index * width;
    }

    final void retire() {
        limit = 0;
    }

    final AtomicRoute atomics() {
        if (atomics == null) {
            throw new IllegalArgumentException(
                    "bytes and shorts have no atomics; use an array of ints, longs, floats or doubles");
        }
        return atomics;
    }

    private void putSignal(
            long index, Span<A> source, LongArray signals, long signalIndex, Signal how, long value, boolean async) {
        long offset = offsetOf(index, "the source", source);
        if (signals.stack != array.stack) {
            throw new IllegalArgumentException("the signals belong to another Shmem");
        }
        RemoteLongs target = context == null ? signals.on(pe) : signals.on(pe, context);
        long signalOffset = target.offsetOf(signalIndex, Long.BYTES);
        if (signals.allocation == allocation && signalIndex >= index && signalIndex < index + source.length) {
            throw new IllegalArgumentException("the signal, element " + signalIndex + ", lies within the data");
        }
        AtomicOp op = Objects.requireNonNull(how) == Signal.SET ? AtomicOp.SWAP : AtomicOp.ADD;
        try (var _ = timePut(source)) {
            if (source.gaps) {
                pieces.put(index, 1, async ? source.shareBuffer() : source.lendBuffer(job), async);
                fence();
                route.putSignal(offset, MemorySegment.NULL, target.atomics(), signalOffset, op, value);
            } else if (async) {
                route.putSignalAsync(offset, source.share(), target.atomics(), signalOffset, op, value);
            } else {
                route.putSignal(offset, source.lend(job), target.atomics(), signalOffset, op, value);
            }
        }
    }

    private void fence() {
        if (context == null) {
            array.stack.ordering().fence();
        } else {
            context.fence();
        }
    }

    private void getAndUpdateAsync(long index, Span<A> source, Update update, Span<A> previous) {
        long offset = offsetOfRun(index, "the source", source, previous);
        try (var _ = timePut(source)) {
            atomics().getAndUpdateAsync(update, offset, source.shareBuffer(), previous.shareBufferToFill());
        }
    }

    private long offsetOfRun(long index, String role, Span<A> operands, Span<A> previous) {
        SpanChecks.paired("the span 'previous'", previous, role, operands);
        offsetOfRun(index, role, operands);
        return offsetOfRun(index, "the span 'previous'", previous);
    }

    private long offsetOfRun(long index, String role, Span<A> span) {
        long offset = offsetOf(index, role, span);
        if (pe == job.myPe() && span.buffer().overlaps(array.buffer().slice(index, span.length))) {
            throw new IllegalArgumentException(
                    role + " overlaps the elements that the atomic changes; copy it first, such as with toArray");
        }
        return offset;
    }

    private void checkUsable() {
        allocation.checkAlive();
        if (context != null) {
            context.uses.checkNotRetired();
        }
    }

    private long offsetOf(long index, String role, Span<A> span) {
        checkUsable();
        span.checkType(array.type);
        SpanChecks.range(role, index, span.length, array);
        return index * width();
    }

    /** Returns the stride, or 1 where it does not matter. */
    private long checkStride(long index, long stride, String role, Span<A> span) {
        if (stride < 1) {
            throw new IllegalArgumentException("a stride must be at least 1, but is " + stride);
        }
        offsetOf(index, role, span);
        if (span.length <= 1) {
            return 1;
        }
        if (stride > (length - 1 - index) / (span.length - 1)) {
            throw new IndexOutOfBoundsException(
                    span + " from index " + index + " with stride " + stride + " do not fit length " + length);
        }
        return stride;
    }

    private @Nullable Call timePut(Span<A> source) {
        return job.profiler().put(pe, source.length * width());
    }

    private @Nullable Call timeGet(Span<A> destination) {
        return job.profiler().get(pe, destination.length * width());
    }

    private int width() {
        return array.type.width();
    }
}
