package org.jmca.shmem;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jmca.core.heap.SymmetricHeap;
import org.jmca.core.heap.UseCount;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.AsyncQueue;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.job.Progress;

/**
 * Runs a team's collectives on spans. Each has the team's turn, and keeps its spans' symmetric arrays from being freed
 * until it ends. A member that uses one span names it twice.
 */
final class CollectiveCalls {
    private final TeamEngine engine;
    private final SymmetricHeap heap;
    private final Progress progress;

    CollectiveCalls(Stack stack, TeamEngine engine) {
        this.engine = engine;
        this.heap = stack.heap();
        this.progress = stack.progress();
    }

    void run(Span<?> destination, Span<?> source, Runnable collective) {
        var _ = call(destination, source, () -> {
            collective.run();
            return true;
        });
    }

    <R> R call(Span<?> destination, Span<?> source, Supplier<R> collective) {
        UseCount first = heap.usesOf(destination.memory);
        UseCount second = acquire(first, source);
        try {
            engine.enter();
            try {
                return collective.get();
            } finally {
                engine.leave();
            }
        } finally {
            release(first, second);
        }
    }

    CompletableFuture<Void> start(Span<?> destination, Span<?> source, AsyncQueue.Operation operation) {
        UseCount first = heap.usesOf(destination.memory);
        UseCount second = acquire(first, source);
        try {
            return engine.start(operation.andFinally(() -> release(first, second)));
        } catch (RuntimeException notStarted) {
            release(first, second);
            throw notStarted;
        }
    }

    /** Takes a use of both arrays or of neither, and returns the source's. */
    private UseCount acquire(UseCount first, Span<?> source) {
        UseCount found = heap.usesOf(source.memory);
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
