package org.jmca.shmem;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.runtime.Stack;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** What the waits for an element share. */
final class Awaiting {
    /** A condition may also read other state, such as a stop flag, so it is retested even if no element changes. */
    static final long RETEST_NANOS = 1_000_000_000;

    private Awaiting() {}

    /** Begins a wait, as the profiler sees it. */
    static @Nullable Call time(SymmetricArray<?> array) {
        return array.stack.job().profiler().begin(Activity.AWAIT);
    }

    /** Passes a moment of an interruptible wait for an element, whose value {@code seen} has failed the test. */
    static long idle(SymmetricArray<?> array, long state, long index, long seen, long nanosLeft) {
        checkInterrupt(array);
        Progress progress = array.stack.progress();
        return progress.shouldPark(state) ? watch(array, state, index, seen, nanosLeft) : progress.idle(state, array);
    }

    private static long watch(SymmetricArray<?> array, long state, long index, long seen, long nanosLeft) {
        Thread waiter = Thread.currentThread();
        BooleanSupplier changed = () -> load(array, index) != seen || waiter.isInterrupted();
        return array.stack.progress().watch(state, array, changed, Math.min(nanosLeft, RETEST_NANOS));
    }

    static long load(SymmetricArray<?> array, long index) {
        return array instanceof LongArray longs ? longs.getAcquire(index) : ((IntArray) array).getAcquire(index);
    }

    static void checkInterrupt(SymmetricArray<?> array) {
        if (Thread.currentThread().isInterrupted()) {
            throw new ShmemException("interrupted while awaiting an element of " + array);
        }
    }

    /** The nanoseconds that a timed wait has left, or 0. Even the shortest wait looks at the failure word. */
    static long timeLeft(Stack stack, long start, long limit) {
        long left = limit - (System.nanoTime() - start);
        if (left > 0) {
            return left;
        }
        stack.job().check();
        return 0;
    }

    /** A timeout in nanoseconds: a negative one is none left, and one too long to count is for ever. */
    static long nanos(Duration timeout) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }
}
