package org.jmca.shmem;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jmca.core.heap.UseCount;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.profile.Activity;
import org.jmca.core.runtime.Stack;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;

/**
 * A stream of one-sided operations that is ordered and completed apart from others. They are those of the {@link Remote}s
 * from {@link SymmetricArray#on(int, ShmemContext)}. A context whose target is slow or paused holds up no other. Any
 * threads may use one.
 *
 * {@snippet :
 * try (ShmemContext prefetch = shmem.newContext()) {
 *     tiles.on(pe, prefetch).getAsync(0, next);
 *     work(current);
 * }
 * }
 *
 * <p>{@link Shmem#fence}, {@link Shmem#quiet} and all that includes a quiet cover every context.
 */
public final class ShmemContext implements AutoCloseable {
    final Stack stack;
    final Ordering ordering;

    /** The calls that may still enter the ordering, for which {@link #close} has to wait. */
    final UseCount uses = new UseCount("this context is closed");

    /** The arrays that keep {@code Remote}s of this context. */
    final Set<SymmetricArray<?>> arrays = ConcurrentHashMap.newKeySet();

    private final JobState job;

    ShmemContext(Stack stack) {
        this.stack = stack;
        this.job = stack.job();
        this.ordering = stack.ordering().newOrdering();
    }

    /** Does {@link Shmem#fence} for this context's operations. */
    public void fence() {
        job.check();
        try (var _ = uses.acquire()) {
            ordering.fence();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Does {@link Shmem#quiet()} for this context's operations. */
    public void quiet() {
        job.check();
        try (var _ = job.profiler().begin(Activity.QUIET);
                var _ = uses.acquire()) {
            ordering.quiet();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /**
     * Waits for other threads' calls on this context, and completes its operations. Later calls, on its {@code Remote}s
     * too, throw {@link IllegalStateException}. It is local, and may be repeated.
     */
    @Override
    public void close() {
        try {
            if (uses.retire() && !job.isClosed()) {
                completeAndForget();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Runs code that {@link #close} must not overtake. */
    <T> T whileOpen(Supplier<T> code) {
        return job.guarded(() -> {
            try (var _ = uses.acquire()) {
                return code.get();
            }
        });
    }

    private void completeAndForget() {
        try (var _ = job.profiler().begin(Activity.QUIET)) {
            for (long wait = Progress.START; !uses.isIdle(); ) {
                wait = stack.progress().idle(wait, "other threads' calls on a context that is being closed");
            }
            ordering.close();
        } finally {
            arrays.forEach(array -> array.forget(this));
            arrays.clear();
        }
    }
}
