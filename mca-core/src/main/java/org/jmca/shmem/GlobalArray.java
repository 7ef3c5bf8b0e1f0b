package org.jmca.shmem;

import org.jmca.core.global.GlobalAccess;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.runtime.Stack;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;

/**
 * All copies of a {@link SymmetricArray}, end to end: element {@code g} is element {@code g % length} of PE {@code g /
 * length}. Its calls are one-sided. They send each PE its share of the indices in batches, in bounded memory.
 *
 * {@snippet :
 * histogram.global().accumulate(Span.of(bins), Span.of(weights), Op.SUM);
 * shmem.barrier();
 * }
 *
 * <p>A call takes as many indices as elements. Indices may repeat, and a bad one throws {@link
 * IndexOutOfBoundsException} before anything is sent. A span may be a part of the array itself, as in a permutation in
 * place. The call then works on a copy of that span, so it reads none of its own writes.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public final class GlobalArray<A> {
    private final SymmetricArray<A> array;
    private final JobState job;
    private final GlobalAccess access;

    GlobalArray(SymmetricArray<A> array) {
        Stack stack = array.stack;
        this.array = array;
        this.job = stack.job();
        this.access = new GlobalAccess(
                job,
                stack.progress(),
                stack.heap().staging(),
                array.allocation,
                array.length,
                pe -> array.remote(pe).route);
    }

    /** The number of elements on all PEs together. */
    public long length() {
        return array.length * job.nPes();
    }

    /**
     * Reads the element that each index names, and is complete on return. The destination may be the indices themselves,
     * but must not overlap them in part.
     */
    public void gather(Span<A> destination, Span<long[]> indices) {
        checkPaired(indices, destination);
        SpanChecks.sameOrApart("the destination", destination, "the indices", indices);
        Span<A> results = apartFromArray(destination);
        LocalBuffer to = results.lendBufferToFill(job);
        LocalBuffer at = indices.lendBuffer(job);
        run(at, true, () -> access.gather(to, at));
        if (results != destination) {
            destination.copyFrom(results);
        }
    }

    /** Writes each element of the source to its index, and completes like a put. Of those with one index, one stays. */
    public void scatter(Span<long[]> indices, Span<A> source) {
        checkPaired(indices, source);
        LocalBuffer at = apartFromArray(indices).lendBuffer(job);
        LocalBuffer from = apartFromArray(source).lendBuffer(job);
        run(at, false, () -> access.scatter(at, from));
    }

    /**
     * Combines each element of the source with the one at its index, atomically, and completes like a put. Those
     * with the same index may be combined with each other first, which in floating point can change the rounding.
     *
     * @throws IllegalArgumentException for bytes and shorts, and for a bitwise operation on floats or doubles
     */
    public void accumulate(Span<long[]> indices, Span<A> source, Op op) {
        checkPaired(indices, source);
        Update update = op.updating(array.type);
        LocalBuffer at = apartFromArray(indices).lendBuffer(job);
        LocalBuffer from = apartFromArray(source).lendBuffer(job);
        run(
                at,
                false,
                () -> access.accumulate(at, from, update, pe -> array.remote(pe).atomics()));
    }

    /** The array, and the number of PEs. */
    @Override
    public String toString() {
        return array + " on all " + job.nPes() + " PEs";
    }

    private void checkPaired(Span<long[]> indices, Span<A> elements) {
        array.allocation.checkAlive();
        indices.checkType(ElementType.LONG);
        elements.checkType(array.type);
        if (indices.length != elements.length) {
            throw new IllegalArgumentException("there are " + indices.length + " indices for " + elements
                    + "; slice the longer span to the same length");
        }
    }

    /** A call works in rounds, so without the copy a later round would read what an earlier one has written. */
    private <T> Span<T> apartFromArray(Span<T> span) {
        return span.buffer().overlaps(array.buffer()) ? span.copy() : span;
    }

    /** A gather's requests are in no ordering, so only this use of the array keeps {@code free} waiting for them. */
    private void run(LocalBuffer indices, boolean fetching, Runnable call) {
        array.allocation.uses().during(job, () -> {
            try (Call timed = job.profiler().begin(Activity.TRANSFER)) {
                if (timed != null) {
                    timed.spreads(access.countByOwner(indices), array.type.width(), fetching);
                }
                call.run();
            }
        });
    }
}
