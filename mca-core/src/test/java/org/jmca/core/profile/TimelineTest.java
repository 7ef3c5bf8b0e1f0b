package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jmca.core.profile.Timeline.Spread.BETWEEN_HANDLERS;
import static org.jmca.core.profile.Timeline.Spread.EVENLY;
import static org.jmca.core.profile.Timeline.Spread.IN_STANDSTILLS;

import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.testng.annotations.Test;

@Test
public class TimelineTest {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1_000 * MILLI;

    public void aTimelineOfDaysKeepsItsSizeAndItsSum() {
        Timeline timeline = new Timeline();
        long seconds = Duration.ofDays(3).toSeconds();
        for (long at = 0; at < seconds; at++) {
            timeline.add(Activity.LOCK, at * SECOND, at * SECOND + SECOND / 4, SECOND / 4, EVENLY);
        }

        assertThat(sum(timeline, Activity.LOCK)).isCloseTo(seconds * SECOND / 4, withinPercentage(1e-6));
        assertThat(timeline.nanos(Activity.LOCK, 100)).isCloseTo(timeline.intervalNanos() / 4, withinPercentage(1));
    }

    public void threadsThatWaitAtOnceCountOnceHoweverTheirNumberVaries() {
        Timeline timeline = new Timeline();
        Random random = new Random(19);
        long rounds = 20_000; // Each interval has many.
        for (long start = 0; start < rounds * 100 * MILLI; start += 100 * MILLI) {
            timeline.add(Activity.MESSAGE, start, start + 30 * MILLI, 30 * MILLI, EVENLY);
            for (int thread = random.nextInt(50); thread > 0; thread--) {
                long length = random.nextLong(30 * MILLI);
                timeline.add(Activity.MESSAGE, start, start + length, length, EVENLY);
            }
        }

        assertThat(sum(timeline.copy(), Activity.MESSAGE)).isCloseTo(rounds * 30 * MILLI, withinPercentage(1));
    }

    public void activitiesShareTheTimeInWhichTheyOverlapAndGapsAreLeftOut() {
        Timeline timeline = new Timeline();
        timeline.add(Activity.MAILBOX, 0, 4 * SECOND, 2 * SECOND, EVENLY);
        timeline.add(Activity.LOCK, 0, 4 * SECOND, 2 * SECOND, EVENLY);

        assertThat(sum(timeline, Activity.MAILBOX)).isCloseTo(SECOND, withinPercentage(1));
        assertThat(sum(timeline, Activity.LOCK)).isCloseTo(SECOND, withinPercentage(1));
    }

    public void computingOverridesWaitsThatAreAddedBeforeOrAfterIt() {
        Timeline timeline = new Timeline();
        timeline.add(Activity.MESSAGE, 0, 2 * SECOND, 2 * SECOND, EVENLY);
        timeline.addComputing(SECOND, 5 * SECOND);
        timeline.add(Activity.MESSAGE, 4 * SECOND, 60 * SECOND, 56 * SECOND, EVENLY);

        assertThat(sum(timeline, Activity.MESSAGE)).isCloseTo(56 * SECOND, withinPercentage(0.1));
    }

    public void aWaitOfManyStandstillsAddsNothingToTheWaitsInThem() {
        Timeline timeline = new Timeline();
        for (long start = 0; start < 30 * SECOND; start += 3 * SECOND) {
            timeline.addStandstill(start, start + SECOND);
            timeline.add(Activity.MESSAGE, start, start + SECOND, SECOND, EVENLY);
        }
        timeline.add(Activity.MESSAGE, 0, 30 * SECOND, 10 * SECOND, IN_STANDSTILLS);

        assertThat(sum(timeline, Activity.MESSAGE)).isCloseTo(10 * SECOND, withinPercentage(1));
    }

    public void theShareOfAWaitWithGapsSurvivesWidening() {
        Timeline timeline = new Timeline();
        timeline.add(Activity.MAILBOX, 0, 100 * SECOND, 25 * SECOND, EVENLY);
        timeline.addComputing(3_000 * SECOND, 3_001 * SECOND);

        assertThat(sum(timeline, Activity.MAILBOX)).isCloseTo(25 * SECOND, withinPercentage(10));
    }

    public void twoThreadsWaitOnlyWhileNeitherRunsAHandler() {
        Timeline timeline = new Timeline();
        timeline.addHandling(0, 2 * SECOND);
        timeline.addHandling(SECOND, 3 * SECOND);
        timeline.add(Activity.MAILBOX, 0, 8 * SECOND, 6 * SECOND, BETWEEN_HANDLERS);
        timeline.add(Activity.MAILBOX, 0, 8 * SECOND, 6 * SECOND, BETWEEN_HANDLERS);

        assertThat(sum(timeline, Activity.MAILBOX)).isCloseTo(5 * SECOND, withinPercentage(1));
    }

    private static long sum(Timeline timeline, Activity activity) {
        return IntStream.range(0, Timeline.INTERVALS)
                .mapToLong(interval -> timeline.nanos(activity, interval))
                .sum();
    }
}
