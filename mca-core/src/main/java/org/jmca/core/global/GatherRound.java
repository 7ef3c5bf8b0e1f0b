package org.jmca.core.global;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/**
 * One round of a gather. Its batches hold the local indices, sorted by owner, which the owners replace with elements. It
 * remembers where each of the caller's indices went. A Java array of longs is read or written where it is, and any other
 * span passes through a copy.
 */
final class GatherRound implements Route.Arrivals {
    private final Job job;
    private final Progress progress;
    private final Distribution distribution;

    /** The place of each index, and behind those the room for a copy of the indices. */
    private final Words places;

    private final Words batches;
    private final AtomicInteger missing = new AtomicInteger();
    private volatile @Nullable String refusal;
    private long first;
    private int count;

    GatherRound(Job job, Progress progress, Distribution distribution, Words places, Words batches) {
        this.job = job;
        this.progress = progress;
        this.distribution = distribution;
        this.places = places;
        this.batches = batches;
    }

    /** Takes that many indices from {@code from} on. All have been checked. */
    void sort(LocalBuffer indices, long from, int length, BatchLayout layout) {
        first = from;
        count = length;
        long[] array = Words.arrayOf(indices);
        int at = length;
        if (array != null) {
            at = Words.positionOf(indices, from);
        } else {
            array = places.array;
            distribution.read(indices, from, length, array, at);
        }
        layout.place(array, at, length, places.array);
        move(array, at, length, places.array, batches.array);
    }

    /** This PE's own batch comes last, while the others are on their way. */
    void send(IntFunction<Route> routes, int width, BatchLayout layout) {
        missing.set(count);
        for (int distance = 1; distance <= distribution.nPes; distance++) {
            if (distance == distribution.nPes) {
                progress.flush();
            }
            int pe = (job.myPe() + distance) % distribution.nPes;
            int start = layout.start(pe);
            int length = layout.length(pe);
            if (length > 0) {
                add(distribution.localIndex(0, pe), batches.array, start, start + length);
                routes.apply(pe).gather(width, batches.array, start, length, this);
            }
        }
    }

    /** Waits for the elements, and stores them in the order of the caller's indices. */
    void finish(LocalBuffer destination) {
        for (long wait = Progress.START; !isComplete(); ) {
            wait = progress.shouldPark(wait)
                    ? progress.watch(wait, this, this::isComplete, Progress.FOREVER)
                    : progress.idle(wait, this);
        }
        // Once the job has stopped, a batch may end without its data.
        job.check();
        String why = refusal;
        if (why != null) {
            throw job.error(why);
        }
        long[] array = Words.arrayOf(destination);
        if (array != null) {
            unsort(batches.array, places.array, count, array, Words.positionOf(destination, first));
        } else {
            unsort(batches.array, places.array, count, places.array, 0);
            places.store(destination, first, count);
        }
    }

    void release() {
        places.release();
        batches.release();
    }

    @Override
    public void arrived(int elements, @Nullable String why) {
        if (why != null) {
            refusal = why;
        }
        missing.addAndGet(-elements);
    }

    @Override
    public String toString() {
        return missing.get() + " elements of a gather";
    }

    // The loops are methods of their own, which the JIT compiles much sooner than their callers.

    private static void move(long[] indices, int from, int count, long[] places, long[] batches) {
        for (int i = 0; i < count; i++) {
            batches[(int) places[i]] = indices[from + i];
        }
    }

    private static void add(long amount, long[] words, int from, int to) {
        for (int at = from; at < to; at++) {
            words[at] += amount;
        }
    }

    private static void unsort(long[] batches, long[] places, int count, long[] elements, int from) {
        for (int i = 0; i < count; i++) {
            elements[from + i] = batches[(int) places[i]];
        }
    }

    private boolean isComplete() {
        return missing.get() == 0;
    }
}
