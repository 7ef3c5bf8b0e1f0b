package org.jmca.cli.bench;

import java.util.function.LongConsumer;
import org.HdrHistogram.Histogram;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;

/**
 * Times an operation. Every PE calls it alike, and the first PE's figures are the ones that count.
 *
 * @param phaseNanos about how long warming up, sampling latencies and streaming take, each
 */
record Meter(Shmem shmem, long phaseNanos) {
    // Fewer would make the 99th percentile the maximum.
    private static final int FEWEST_SAMPLES = 100;
    private static final int MOST_SAMPLES = 200_000;
    private static final int DIGITS = 3;

    record Figures(long medianNanos, long p99Nanos, double perSecond) {}

    Figures measure(LongConsumer batch) {
        long streamed = countThatFillsAPhase(batch);
        double perSecond = 1e9 * streamed / time(batch, streamed);

        // A trial run, which also warms up, shows how many samples fit.
        long trial = slowest(sample(batch, FEWEST_SAMPLES).getValueAtPercentile(50));
        Histogram latencies = sample(batch, Math.clamp(phaseNanos / (trial + 1), FEWEST_SAMPLES, MOST_SAMPLES));
        return new Figures(latencies.getValueAtPercentile(50), latencies.getValueAtPercentile(99), perSecond);
    }

    /** What a latency sample of nothing takes: the reading of the clock. */
    long clockNanos() {
        return sample(_ -> {}, MOST_SAMPLES).getValueAtPercentile(50);
    }

    private long countThatFillsAPhase(LongConsumer batch) {
        for (long times = 1; ; times *= 2) {
            // One slow batch, as when connecting or compiling, must not end the warm-up.
            long first = slowest(time(batch, times));
            if (first >= phaseNanos / 2 && slowest(time(batch, times)) >= phaseNanos / 2) {
                return times;
            }
        }
    }

    private long time(LongConsumer batch, long times) {
        shmem.barrier();
        long start = System.nanoTime();
        batch.accept(times);
        return Math.max(1, System.nanoTime() - start);
    }

    private Histogram sample(LongConsumer batch, int samples) {
        long[] clock = new long[samples + 1];
        shmem.barrier();
        clock[0] = System.nanoTime();
        for (int i = 1; i <= samples; i++) {
            batch.accept(1);
            clock[i] = System.nanoTime();
        }
        Histogram histogram = new Histogram(DIGITS);
        for (int i = 1; i <= samples; i++) {
            histogram.recordValue(clock[i] - clock[i - 1]);
        }
        return histogram;
    }

    private long slowest(long nanos) {
        return shmem.world().allReduce(nanos, Op.MAX);
    }
}
