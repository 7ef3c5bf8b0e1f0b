package org.jmca.core.global;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/**
 * One round of a gather. The second half of its words holds the local indices, sorted by owner, which the owners replace
 * with elements. The first half remembers where each of the caller's indices went.
 */
final class GatherRound implements Route.Arrivals {
    private final Job job;
    private final Progress progress;
    private final Distribution distribution;
    private final Words words;
    private final AtomicInteger missing = new AtomicInteger();
    private volatile @Nullable String refusal;
    private long first;
    private int count;

    GatherRound(Job job, Progress progress, Distribution distribution, Words words) {
        this.job = job;
        this.progress = progress;
        this.distribution = distribution;
        this.words = words;
    }

    /** Takes that many indices from {@code from} on. Each cursor ends behind its PE's batch. */
    void sort(LocalBuffer indices, long from, int length, int[] cursors) {
        first = from;
        count = length;
        distribution.read(indices, from, length, words.array);
        distribution.startBatches(words.array, length, cursors, length, 1);
        place(words.array, length, cursors);
    }

    /** This PE's own batch comes last, while the others are on their way. */
    void send(IntFunction<Route> routes, int width, int[] cursors) {
        missing.set(count);
        for (int distance = 1; distance <= cursors.length; distance++) {
            if (distance == cursors.length) {
                progress.flush();
            }
            int pe = (job.myPe() + distance) % cursors.length;
            int start = pe == 0 ? count : cursors[pe - 1];
            if (cursors[pe] > start) {
                routes.apply(pe).gather(width, words.array, start, cursors[pe] - start, this);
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
        unsort(words.array, count);
        words.store(destination, first, count);
    }

    void release() {
        words.release();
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

    private void place(long[] array, int length, int[] cursors) {
        for (int i = 0; i < length; i++) {
            long index = array[i];
            int owner = distribution.ownerOf(index);
            int place = cursors[owner]++;
            array[i] = place;
            array[place] = distribution.localIndex(index, owner);
        }
    }

    private static void unsort(long[] array, int length) {
        for (int i = 0; i < length; i++) {
            array[i] = array[(int) array[i]];
        }
    }

    private boolean isComplete() {
        return missing.get() == 0;
    }
}
