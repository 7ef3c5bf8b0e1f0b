package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.invoke.VarHandle;
import java.nio.IntBuffer;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.Progress;

/** A symmetric array of ints. */
public final class IntArray extends SymmetricArray<int[]> {
    private static final VarHandle ELEMENT = JAVA_INT.varHandle();

    private final RangeWaits ranges = new RangeWaits(this);
    private final IntBuffer view;

    IntArray(Stack stack, long length) {
        super(stack, CallKind.ALLOCATE, ElementType.INT, length, RemoteInts::new);
        this.view = firstBytes().asIntBuffer();
    }

    /** Reads an element of this PE's copy. It is a plain load: to wait for a change, use {@link #await}. */
    public int get(long index) {
        return memory.get(JAVA_INT, offsetOf(index, Integer.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, int value) {
        memory.set(JAVA_INT, offsetOf(index, Integer.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public int get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, int)}. In a loop the JIT checks this form only once. */
    public void set(int index, int value) {
        if (isInView(index)) {
            view.put(index, value);
        } else {
            set((long) index, value);
        }
    }

    /**
     * Waits until an element of this PE's copy satisfies a condition. What was ordered before the put, atomic or signal
     * that changed it is then visible. The condition runs on the caller's thread. In a long wait that is when the
     * element has changed, and otherwise at most once a second.
     *
     * @return the value that satisfied it
     * @throws ShmemException if the thread is interrupted; the flag stays set
     */
    public int await(long index, IntPredicate until) {
        try (var _ = Awaiting.time(this)) {
            stack.progress().flush();
            int value;
            for (long wait = Progress.START; !until.test(value = getAcquire(index)); ) {
                wait = Awaiting.idle(this, wait, index, value, Progress.FOREVER);
            }
            return value;
        }
    }

    /** Does {@link #await(long, IntPredicate)}, and returns empty if the time runs out. */
    public OptionalInt await(long index, IntPredicate until, Duration timeout) {
        OptionalLong found = Awaiting.timed(this, index, value -> until.test((int) value), timeout);
        return found.isPresent() ? OptionalInt.of((int) found.getAsLong()) : OptionalInt.empty();
    }

    /**
     * Waits, as {@link #await(long, IntPredicate)} does, until one of {@code count} elements of this PE's copy passes a
     * test. Repeated calls starve no element that keeps passing.
     *
     * @return that element's index in the array
     * @throws IllegalArgumentException if the count is 0
     */
    public long awaitAny(long from, long count, ElementTest until) {
        return ranges.any(from, count, until, Progress.FOREVER);
    }

    /** Does {@link #awaitAny(long, long, ElementTest)}, and returns empty if the time runs out. Zero tests once. */
    public OptionalLong awaitAny(long from, long count, ElementTest until, Duration timeout) {
        long index = ranges.any(from, count, until, Awaiting.nanos(timeout));
        return index == RangeWaits.NONE ? OptionalLong.empty() : OptionalLong.of(index);
    }

    /**
     * Waits, as {@link #awaitAny(long, long, ElementTest)} does, until at least one element passes.
     *
     * @return the indices in the array of all that pass, ascending
     * @throws IllegalArgumentException if the count is 0
     */
    public long[] awaitSome(long from, long count, ElementTest until) {
        return ranges.some(from, count, until, Progress.FOREVER);
    }

    /** Does {@link #awaitSome(long, long, ElementTest)}, and returns no index if the time runs out. Zero tests once. */
    public long[] awaitSome(long from, long count, ElementTest until, Duration timeout) {
        return ranges.some(from, count, until, Awaiting.nanos(timeout));
    }

    /**
     * Waits, as {@link #await(long, IntPredicate)} does, until each of {@code count} elements has passed a test. It
     * takes them in order, and does not test an element again once it has passed.
     */
    public void awaitAll(long from, long count, ElementTest until) {
        boolean _ = ranges.all(from, count, until, Progress.FOREVER);
    }

    /** Does {@link #awaitAll(long, long, ElementTest)}, and returns false if the time runs out. Zero tests once. */
    public boolean awaitAll(long from, long count, ElementTest until, Duration timeout) {
        return ranges.all(from, count, until, Awaiting.nanos(timeout));
    }

    @Override
    public RemoteInts on(int pe) {
        return (RemoteInts) remote(pe);
    }

    @Override
    public RemoteInts on(int pe, ShmemContext context) {
        return (RemoteInts) remote(pe, context);
    }

    int getAcquire(long index) {
        return (int) ELEMENT.getAcquire(memory, offsetOf(index, Integer.BYTES));
    }
}
