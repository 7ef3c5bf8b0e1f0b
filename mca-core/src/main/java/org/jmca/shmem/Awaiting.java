package org.jmca.shmem;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** What the waits for an element share. */
final class Awaiting {
    /** A condition may also read other state, such as a stop flag, so it is retested even if no element changes. */
    static final long RETEST_NANOS = 1_000_000_000;

    private Awaiting() {}

    /** Returns the element once it satisfies the condition, or empty if the time runs out. */
    static OptionalLong timed(SymmetricArray<?> array, long index, LongPredicate until, Duration timeout) {
        long limit = nanos(timeout);
        long start = System.nanoTime();
        try (var _ = time(array)) {
            array.stack.progress().flush();
            long value;
            for (long wait = Progress.START; !until.test(value = load(array, index)); ) {
                long left = timeLeft(array, start, limit);
                if (left == 0) {
                    return OptionalLong.empty();
                }
                wait = idle(array, wait, index, value, left);
            }
            return OptionalLong.of(value);
        }
    }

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

    /** The nanoseconds that a wait has left, or 0. Even the shortest wait throws if the job has failed. */
    static long timeLeft(SymmetricArray<?> array, long start, long limit) {
        long left = limit == Progress.FOREVER ? limit : limit - (System.nanoTime() - start);
        if (left > 0) {
            return left;
        }
        array.stack.job().check();
        return 0;
    }

    /** A timeout in nanoseconds: a negative one is none left, and one too long to count is for ever. */
    static long nanos(Duration timeout) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }
}
