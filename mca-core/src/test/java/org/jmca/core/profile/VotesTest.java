package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.jmca.core.profile.Votes.Evidence;
import org.testng.annotations.Test;

@Test
public class VotesTest {
    private static final Place LINE = new Place("Future.join", "App.main", "App.java:7");
    private static final long MILLI = 1_000_000;

    public void shortStandstillsCountOnlyAtALineThatOftenHasThem() {
        Votes often = after(1, Evidence.NONE);
        Votes seldom = after(20, Evidence.NONE);

        assertThat(often.add(LINE, Evidence.PROVEN, 2 * MILLI, 3 * MILLI)).isTrue();
        assertThat(seldom.add(LINE, Evidence.PROVEN, 2 * MILLI, 3 * MILLI)).isFalse();
        assertThat(seldom.add(LINE, Evidence.PROVEN, 20 * MILLI, 30 * MILLI)).isTrue();
    }

    public void aFewSlowWakeUpsDoNotOutweighManyQuickWaits() {
        assertThat(after(10, Evidence.NONE).add(LINE, Evidence.PROVEN, 9 * MILLI, 9 * MILLI))
                .isFalse();
    }

    public void aStandstillThatIsNotProvenCountsOnlyAtALineWithProvenOnes() {
        for (Evidence weak : new Evidence[] {Evidence.DOUBTFUL, Evidence.UNCHECKED}) {
            assertThat(new Votes().add(LINE, weak, 20 * MILLI, 20 * MILLI)).isFalse();
            assertThat(after(1, Evidence.PROVEN).add(LINE, weak, MILLI, MILLI)).isTrue();
        }
        assertThat(after(9, Evidence.PROVEN).add(LINE, Evidence.NONE, MILLI, MILLI))
                .isFalse();
    }

    public void uncheckedWaitsDoNotVote() {
        assertThat(after(99, Evidence.UNCHECKED).add(LINE, Evidence.PROVEN, MILLI, MILLI))
                .isTrue();
        assertThat(after(99, Evidence.DOUBTFUL).add(LINE, Evidence.PROVEN, MILLI, MILLI))
                .isFalse();
    }

    private static Votes after(int waits, Evidence each) {
        Votes votes = new Votes();
        IntStream.range(0, waits).forEach(_ -> votes.add(LINE, each, MILLI, MILLI));
        return votes;
    }
}
