package org.jmca.shmem;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jmca.core.heap.SymmetricHeap;
import org.jmca.core.heap.UseCount;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Runs a team's collectives on spans. Each has the team's turn, and keeps its spans' symmetric arrays from being freed
 * until it ends. A span that this member does not use is null. An Error that cuts a collective short fails the job.
 */
final class CollectiveCalls {
    private static final long SYNC = CallKind.SYNC.signature();

    private final JobState job;
    private final TeamEngine engine;
    private final SymmetricHeap heap;
    private final Progress progress;

    CollectiveCalls(Stack stack, TeamEngine engine) {
        this.job = stack.job();
        this.engine = engine;
        this.heap = stack.heap();
        this.progress = stack.progress();
    }

    /** Runs a collective whose lengths all members know. It takes no lambda, so that it allocates nothing. */
    void run(
            CallKind kind,
            ElementType type,
            @Nullable Span<?> destination,
            @Nullable Span<?> source,
            @Nullable Reduction reduction,
            int root) {
        LocalBuffer to = destination == null ? LocalBuffer.EMPTY : destination.lendBufferToFill(job);
        LocalBuffer from = source == null ? LocalBuffer.EMPTY : source.lendBuffer(job);
        try {
            UseCount first = usesOf(destination);
            UseCount second = acquire(first, source);
            try {
                engine.enter();
                try {
                    engine.profile().count(kind, to, from, root);
                    engine.data().run(kind, to, from, type, reduction, root);
                } finally {
                    engine.leave();
                }
            } finally {
                release(first, second);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Starts what {@link #run} does. */
    CompletableFuture<Void> start(
            CallKind kind,
            ElementType type,
            @Nullable Span<?> destination,
            @Nullable Span<?> source,
            @Nullable Reduction reduction,
            int root) {
        LocalBuffer to = destination == null ? LocalBuffer.EMPTY : destination.shareBufferToFill();
        LocalBuffer from = source == null ? LocalBuffer.EMPTY : source.shareBuffer();
        try (var _ = engine.profile().beginAsync()) {
            UseCount first = usesOf(destination);
            UseCount second = acquire(first, source);
            try {
                engine.profile().count(kind, to, from, root);
                return engine.start(kind, to, from, type, reduction, root, () -> release(first, second));
            } catch (RuntimeException notStarted) {
                release(first, second);
                throw notStarted;
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Runs any other collective, which gets the memory of the destination and of the source. */
    <R> R call(
            @Nullable Span<?> destination,
            @Nullable Span<?> source,
            BiFunction<LocalBuffer, LocalBuffer, R> collective) {
        LocalBuffer to = destination == null ? LocalBuffer.EMPTY : destination.lendBufferToFill(job);
        LocalBuffer from = source == null ? LocalBuffer.EMPTY : source.lendBuffer(job);
        try {
            UseCount first = usesOf(destination);
            UseCount second = acquire(first, source);
            try {
                engine.enter();
                try {
                    return collective.apply(to, from);
                } finally {
                    engine.leave();
                }
            } finally {
                release(first, second);
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Runs a collective that uses no span. */
    <R> R call(Supplier<R> collective) {
        return call(null, null, (_, _) -> collective.get());
    }

    void sync() {
        try {
            engine.enter();
            try {
                engine.data().sync(SYNC, 0);
            } finally {
                engine.leave();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    long allReduce(long bits, Reduction reduction) {
        try {
            engine.enter();
            try {
                engine.profile().countWord();
                return engine.reductions().allReduce(bits, reduction);
            } finally {
                engine.leave();
            }
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    CompletableFuture<Void> startSync() {
        try (var _ = engine.profile().beginAsync()) {
            return engine.startSync();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    private UseCount usesOf(@Nullable Span<?> span) {
        return span == null ? UseCount.NONE : heap.usesOf(span.memory);
    }

    /** Takes a use of both arrays or of neither, and returns the source's. */
    private UseCount acquire(UseCount first, @Nullable Span<?> source) {
        UseCount found = usesOf(source);
        UseCount second = found == first ? UseCount.NONE : found;
        first.acquireForCollective(progress);
        try {
            second.acquireForCollective(progress);
        } catch (RuntimeException refused) {
            first.releaseForCollective();
            throw refused;
        }
        return second;
    }

    private static void release(UseCount first, UseCount second) {
        first.releaseForCollective();
        second.releaseForCollective();
    }
}
