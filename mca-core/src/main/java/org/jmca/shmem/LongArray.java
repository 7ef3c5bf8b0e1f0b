package org.jmca.shmem;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.Progress;

/** A symmetric array of longs. */
public final class LongArray extends SymmetricArray<long[]> {
    private static final VarHandle ELEMENT = JAVA_LONG.varHandle();

    private final RangeWaits ranges = new RangeWaits(this);
    private final LongBuffer view;

    LongArray(Stack stack, CallKind kind, long length) {
        super(stack, kind, ElementType.LONG, length, RemoteLongs::new);
        this.view = firstBytes().asLongBuffer();
    }

    /** Reads an element of this PE's copy. It is a plain load: to wait for a change, use {@link #await}. */
    public long get(long index) {
        return memory.get(JAVA_LONG, offsetOf(index, Long.BYTES));
    }

    /** Writes an element of this PE's copy with a plain store, which a collective, message or unlock publishes. */
    public void set(long index, long value) {
        memory.set(JAVA_LONG, offsetOf(index, Long.BYTES), value);
    }

    /** Does {@link #get(long)}. In a loop the JIT checks this form only once. */
    public long get(int index) {
        return isInView(index) ? view.get(index) : get((long) index);
    }

    /** Does {@link #set(long, long)}. In a loop the JIT checks this form only once. */
    public void set(int index, long value) {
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
    public long await(long index, LongPredicate until) {
        try (var _ = Awaiting.time(this)) {
            stack.progress().flush();
            long value;
            for (long wait = Progress.START; !until.test(value = getAcquire(index)); ) {
                wait = Awaiting.idle(this, wait, index, value, Progress.FOREVER);
            }
            return value;
        }
    }

    /** Does {@link #await(long, LongPredicate)}, and returns empty if the time runs out. */
    public OptionalLong await(long index, LongPredicate until, Duration timeout) {
        return Awaiting.timed(this, index, until, timeout);
    }

    /**
     * Waits, as {@link #await(long, LongPredicate)} does, until one of {@code count} elements of this PE's copy passes a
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
     * Waits, as {@link #await(long, LongPredicate)} does, until each of {@code count} elements has passed a test. It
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
    public RemoteLongs on(int pe) {
        return (RemoteLongs) remote(pe);
    }

    @Override
    public RemoteLongs on(int pe, ShmemContext context) {
        return (RemoteLongs) remote(pe, context);
    }

    long getAcquire(long index) {
        return (long) ELEMENT.getAcquire(memory, offsetOf(index, Long.BYTES));
    }
}
