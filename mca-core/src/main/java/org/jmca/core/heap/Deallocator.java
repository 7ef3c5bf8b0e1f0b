package org.jmca.core.heap;

import java.util.concurrent.TimeUnit;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Collective {@code free}, after which nothing on any PE can reach the array's memory.
 *
 * <ol>
 *   <li>The PEs agree on the array. If they differ, nothing has changed.
 *   <li>They find a moment at which no collective uses it on any PE.
 *   <li>Each refuses new calls, waits for those under way, completes what they have left behind, and closes its views.
 *   <li>Once all have done so, each gives the memory back.
 * </ol>
 */
record Deallocator(
        Job job,
        Progress progress,
        SymmetricHeap heap,
        SymmetricHeap.Exposure exposure,
        TeamEngine world,
        Ordering ordering) {
    private static final long FREE = CallKind.FREE.signature();
    private static final Reduction ANY = new Reduction(ElementType.LONG, Operator.OR);
    private static final long FIRST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** Call it in the world's turn. If an earlier operation was refused, this throws that once the array is freed. */
    void free(Allocation array) {
        long number = array.number;
        meet(number, false);
        outlastCollectives(array.uses(), number);
        array.retire();
        for (long wait = Progress.START; !array.uses().isIdle(); ) {
            wait = progress.idle(wait, "other threads' calls on an array that is being freed");
        }
        RuntimeException refusal = completeOperations();
        closeViews(array, number);
        meet(number, false);
        heap.free(array, exposure, true);
        if (refusal != null) {
            throw refusal;
        }
    }

    /**
     * A collective that one PE has entered may be held back on another. So a PE waits for its own only for a while, and
     * if any PE still has one, all admit those that they hold back, and try again.
     */
    private void outlastCollectives(UseCount uses, long number) {
        uses.holdBackCollectives();
        for (long patience = FIRST_PATIENCE_NANOS; ; patience = Math.min(2 * patience, LONGEST_PATIENCE_NANOS)) {
            long start = System.nanoTime();
            for (long wait = Progress.START; uses.hasCollectives() && System.nanoTime() - start < patience; ) {
                wait = progress.idle(wait, "the collectives on an array that is being freed");
            }
            if (!meet(number, uses.hasCollectives())) {
                return;
            }
            uses.admitCollectives();
        }
    }

    /** Returns what {@code quiet} throws, since the other PEs are waiting for this one. */
    private @Nullable RuntimeException completeOperations() {
        try {
            ordering.quiet();
            return null;
        } catch (RuntimeException refusal) {
            job.check();
            return refusal;
        }
    }

    /** The others are freeing theirs, so if this PE cannot, the heaps are no longer alike. */
    private void closeViews(Allocation array, long number) {
        try {
            array.kill();
        } catch (IllegalStateException inUse) {
            job.fail("it could not free allocation number " + number + " (" + inUse.getMessage()
                    + "); finish I/O and native calls on an array's memory before freeing it");
            job.check();
            throw inUse;
        }
    }

    /** An exchange, which returns whether any PE is busy. */
    private boolean meet(long number, boolean busy) {
        return world.reductions().allReduce(FREE, number, busy ? 1 : 0, ANY) != 0;
    }
}
