package org.jmca.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.function.LongPredicate;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class SightingsTest {
    private static final int JOB_MILLIS = 6_000;

    @DataProvider
    public Object[] periodMillis() {
        return new Object[] {1, 5, 10, 20};
    }

    @Test(dataProvider = "periodMillis")
    public void computingIsTheTimeInWhichAnyThreadRanHoweverOftenItIsSampled(int period) {
        Sightings sightings = new Sightings();
        for (int millis = 0; millis < JOB_MILLIS; millis += period) {
            Instant time = Instant.ofEpochMilli(millis).plusNanos(1);
            // Of each 120 ms, thread 1 computes in the first 40 and thread 2 in the first 60.
            for (int thread = 1; thread <= 2; thread++) {
                if (millis % 120 < 20 * (thread + 1)) {
                    sightings.add(time, thread, "App.work", 7);
                }
            }
        }

        assertThat(computingMillis(sightings, _ -> true)).isEqualTo(JOB_MILLIS / 2);
        assertThat(computingMillis(sightings, thread -> thread == 1)).isEqualTo(JOB_MILLIS / 3);
    }

    private static long computingMillis(Sightings sightings, LongPredicate threads) {
        long nanos = sightings
                .during(Instant.EPOCH, Instant.ofEpochMilli(JOB_MILLIS), threads)
                .computing();
        return Duration.ofNanos(nanos).toMillis();
    }
}
