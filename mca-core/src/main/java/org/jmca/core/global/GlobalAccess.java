package org.jmca.core.global;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.jmca.core.heap.Allocation;
import org.jmca.core.heap.StagingBuffers;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.spml.IndexedAccess;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/** The calls on one global array, for any threads. Each checks all its indices before it does anything else. */
public final class GlobalAccess {
    /** The indices in a round. A round touches two words for each, and should stay in the second-level cache. */
    private static final int SHORTEST_ROUND = Words.STAGED / 2;

    /** In a large job rounds grow, up to a limit, so that a batch is still worth a message. */
    private static final int ROUND_PER_PE = 256;

    private static final int LONGEST_ROUND = 256 << 10;

    /** The rounds of a gather that are under way at once, so that sorting overlaps with the round trips. */
    private static final int DEPTH = 3;

    /** With nothing to send, a round should stay in the first-level cache. */
    private static final int LOCAL_ROUND = 2048;

    private static final long[] NOT_ALL_MAPPED = {};

    private final Job job;
    private final Progress progress;
    private final StagingBuffers staging;
    private final Allocation array;
    private final Distribution distribution;
    private final IntFunction<Route> routes;
    private final int round;

    /** For each PE, what turns a global index of its own into an address divided by the width. The first gather sets it. */
    private volatile long @Nullable [] origins;

    /** The memory of the last {@link PartialResults}. A loop of calls reuses it, and the collector may still take it. */
    private final AtomicReference<@Nullable WeakReference<long[]>> spareCopy = new AtomicReference<>();

    /** Receives the pairs of a local index and an element that one PE owns. */
    private interface PairSink {
        void accept(int pe, long[] pairs, int from, int count);
    }

    /** Each PE's copy has {@code localLength} elements, and {@code routes} leads to it. */
    public GlobalAccess(
            Job job,
            Progress progress,
            StagingBuffers staging,
            Allocation array,
            long localLength,
            IntFunction<Route> routes) {
        this.job = job;
        this.progress = progress;
        this.staging = staging;
        this.array = array;
        this.distribution = new Distribution(job.nPes(), localLength);
        this.routes = routes;
        this.round = Math.clamp((long) ROUND_PER_PE * job.nPes(), SHORTEST_ROUND, LONGEST_ROUND);
    }

    public void gather(LocalBuffer destination, LocalBuffer indices) {
        check(indices);
        long[] starts = origins(destination.width());
        if (starts.length > 0) {
            gatherMapped(starts, destination, indices);
        } else {
            gatherInBatches(destination, indices);
        }
    }

    public void scatter(LocalBuffer indices, LocalBuffer source) {
        sendPairs(indices, source, (pe, pairs, from, count) -> {
            routes.apply(pe).scatter(source.width(), pairs, from, count);
        });
    }

    /** Mapped copies get batches too: PEs then mostly work on different copies, and share fewer cache lines. */
    public void accumulate(LocalBuffer indices, LocalBuffer source, Update update, IntFunction<AtomicRoute> atomics) {
        PairSink sink = (pe, pairs, from, count) -> atomics.apply(pe).accumulateIndexed(update, pairs, from, count);
        if (PartialResults.payOff(distribution.length, indices.length())) {
            long[] copy = takeCopy();
            PartialResults results = new PartialResults(update, copy);
            combine(indices, source, results);
            sendResults(results, sink);
            spareCopy.set(new WeakReference<>(copy));
        } else {
            sendPairs(indices, source, sink);
        }
    }

    private long[] takeCopy() {
        WeakReference<long[]> spare = spareCopy.getAndSet(null);
        long[] copy = spare == null ? null : spare.get();
        return copy != null ? copy : new long[(int) distribution.length];
    }

    /** Nothing is sent yet, so the indices need no check beforehand. */
    private void combine(LocalBuffer indices, LocalBuffer source, PartialResults results) {
        Words words = new Words(staging, 2 * LOCAL_ROUND);
        for (long done = 0; done < indices.length(); done += LOCAL_ROUND) {
            int count = (int) Math.min(LOCAL_ROUND, indices.length() - done);
            job.check();
            distribution.read(indices, done, count, words.array, 0);
            words.load(count, source, done, count);
            results.combine(words.array, count);
        }
        words.release();
    }

    private void sendResults(PartialResults results, PairSink sink) {
        int block = (int) distribution.block;
        Words pairs = new Words(staging, 2 * SHORTEST_ROUND);
        for (int distance = 1; distance <= distribution.nPes; distance++) {
            int pe = (job.myPe() + distance) % distribution.nPes;
            for (int done = 0; done < block; done += SHORTEST_ROUND) {
                int count =
                        results.toPairs(pe * block + done, done, Math.min(SHORTEST_ROUND, block - done), pairs.array);
                if (count > 0) {
                    sink.accept(pe, pairs.array, 0, count);
                }
            }
        }
        pairs.release();
    }

    /** How many of the indices each PE owns. */
    public long[] countByOwner(LocalBuffer indices) {
        check(indices);
        long[] counts = new long[distribution.nPes];
        for (long i = 0; i < indices.length(); i++) {
            counts[distribution.ownerOf(indices.get(i))]++;
        }
        return counts;
    }

    private void check(LocalBuffer indices) {
        job.check();
        Words scratch = new Words(staging, Words.STAGED);
        distribution.checkAll(indices, scratch.array);
        scratch.release();
    }

    private long[] origins(int width) {
        long[] known = origins;
        if (known == null) {
            known = findOrigins(width);
            origins = known;
        }
        return known;
    }

    private long[] findOrigins(int width) {
        long[] found = new long[distribution.nPes];
        for (int pe = 0; pe < found.length; pe++) {
            MemorySegment copy = routes.apply(pe).mapped();
            if (copy == null) {
                return NOT_ALL_MAPPED;
            }
            found[pe] = copy.address() / width + distribution.localIndex(0, pe);
        }
        return found;
    }

    /** Needs no sorting. The loads get a loop of their own, since a shorter loop overlaps more cache misses. */
    private void gatherMapped(long[] starts, LocalBuffer destination, LocalBuffer indices) {
        MemorySegment everywhere = array.addressSpace();
        Words words = new Words(staging, LOCAL_ROUND);
        for (long done = 0; done < indices.length(); done += LOCAL_ROUND) {
            int count = (int) Math.min(LOCAL_ROUND, indices.length() - done);
            job.check();
            distribution.read(indices, done, count, words.array, 0);
            locate(starts, words.array, count);
            IndexedAccess.gather(everywhere, destination.width(), words.array, 0, count);
            words.store(destination, done, count);
        }
        words.release();
    }

    private void locate(long[] starts, long[] indices, int count) {
        for (int i = 0; i < count; i++) {
            indices[i] += starts[distribution.ownerOf(indices[i])];
        }
    }

    private void gatherInBatches(LocalBuffer destination, LocalBuffer indices) {
        int size = (int) Math.min(round, indices.length());
        long rounds = Math.ceilDiv(indices.length(), round);
        BatchLayout layout = new BatchLayout(distribution, size);
        GatherRound[] ring = new GatherRound[(int) Math.min(DEPTH, rounds)];
        for (int i = 0; i < ring.length; i++) {
            ring[i] = new GatherRound(
                    job,
                    progress,
                    distribution,
                    new Words(staging, 2 * size),
                    new Words(staging, BatchLayout.ROOM * size));
        }
        for (long turn = 0; turn < rounds + ring.length; turn++) {
            GatherRound next = ring[(int) (turn % ring.length)];
            if (turn >= ring.length) {
                next.finish(destination);
            }
            if (turn < rounds) {
                next.sort(indices, turn * round, (int) Math.min(round, indices.length() - turn * round), layout);
                next.send(routes, destination.width(), layout);
            }
        }
        for (GatherRound finished : ring) {
            finished.release();
        }
    }

    private void sendPairs(LocalBuffer indices, LocalBuffer source, PairSink sink) {
        check(indices);
        int size = (int) Math.min(round, indices.length());
        int[] cursors = new int[distribution.nPes];
        Words unsorted = new Words(staging, 2 * size);
        Words pairs = new Words(staging, 2 * size);
        for (long done = 0; done < indices.length(); done += size) {
            int count = (int) Math.min(size, indices.length() - done);
            job.check();
            distribution.read(indices, done, count, unsorted.array, 0);
            unsorted.load(count, source, done, count);
            distribution.startBatches(unsorted.array, count, cursors);
            sortPairs(unsorted.array, count, pairs.array, cursors);
            // Each PE starts with its successor, so that they do not all turn to the same one.
            for (int distance = 1; distance <= cursors.length; distance++) {
                int pe = (job.myPe() + distance) % cursors.length;
                int start = pe == 0 ? 0 : cursors[pe - 1];
                if (cursors[pe] > start) {
                    sink.accept(pe, pairs.array, start, (cursors[pe] - start) / 2);
                }
            }
        }
        unsorted.release();
        pairs.release();
    }

    /** The input is {@code count} indices and then their elements. Each cursor ends behind its PE's batch. */
    private void sortPairs(long[] unsorted, int count, long[] pairs, int[] cursors) {
        for (int i = 0; i < count; i++) {
            int owner = distribution.ownerOf(unsorted[i]);
            int place = cursors[owner];
            cursors[owner] = place + 2;
            pairs[place] = distribution.localIndex(unsorted[i], owner);
            pairs[place + 1] = unsorted[count + i];
        }
    }
}
