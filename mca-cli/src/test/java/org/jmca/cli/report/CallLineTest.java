package org.jmca.cli.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jmca.cli.report.CallLine.Last;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.Place;
import org.jmca.cli.report.PeProfile.Site;
import org.jmca.cli.report.PeProfile.Stall;
import org.jmca.cli.report.PeProfile.Summary;
import org.jmca.cli.report.PeProfile.Totals;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Who is named as the last, for one line of a job of four PEs. */
@Test(singleThreaded = true)
public class CallLineTest {
    private static final Place LINE = new Place("App.java:7", "App.main", "Team.allReduce");
    private static final int PES = 4;
    private static final long WORLD = 0;
    private static final long FIRST_ROW = 1;
    private static final long SECOND_ROW = 2;

    private List<PeProfile> pes;
    private int sequence;

    @BeforeMethod
    void start() {
        pes = IntStream.range(0, PES)
                .mapToObj(pe -> new Summary(1, pe, PES, "alpha", pe, Instant.EPOCH, 0, 1, "", true, false, ""))
                .map(summary -> new PeProfile(summary, new Totals(), List.of(), List.of(), List.of()))
                .toList();
    }

    private void ended(long team, Map<Integer, Long> insideByPe) {
        ended(team, 1, insideByPe);
    }

    private void ended(long team, long calls, Map<Integer, Long> insideByPe) {
        sequence++;
        insideByPe.forEach((pe, inside) -> {
            Totals totals = arrive(pe, team);
            totals.sites().add(new Site(sequence, LINE, "collective", calls, 0, calls * inside, false, false));
            totals.arrivals().add(new Arrival(sequence, team, sequence, insideByPe.size(), inside));
        });
    }

    private void stuck(long team, long inside, int... waiting) {
        sequence++;
        for (int pe : waiting) {
            Totals totals = arrive(pe, team);
            totals.sites().add(new Site(sequence, LINE, "collective", 1, 0, inside, false, true));
            totals.stalls().add(new Stall(sequence, team, totals.reached().get(team) - 1, inside));
        }
    }

    private Totals arrive(int pe, long team) {
        Totals totals = pes.get(pe).totals();
        totals.reached().merge(team, 1L, Long::sum);
        return totals;
    }

    private void stopEarly(int pe, long until) {
        var summary = new Summary(1, pe, PES, "alpha", pe, Instant.EPOCH, 0, until, "", false, false, "");
        pes = new ArrayList<>(pes);
        pes.set(pe, new PeProfile(summary, pes.get(pe).totals(), List.of(), List.of(), List.of()));
    }

    private Optional<Last> last() {
        return CallLine.of(new JobProfile(PES, pes, List.of())).getFirst().last();
    }

    private void assertLast(int pe, double share) {
        assertThat(last().orElseThrow().pe()).isEqualTo(pe);
        assertThat(last().orElseThrow().share()).isCloseTo(share, within(0.01));
    }

    public void withinATeamEachCollectiveCountsAlike() {
        ended(FIRST_ROW, Map.of(0, 1L, 1, 9_000L));
        for (int i = 0; i < 3; i++) {
            ended(FIRST_ROW, Map.of(0, 10L, 1, 1L));
        }
        assertLast(1, 0.75);
    }

    public void teamsCountByHowLongTheyWaited() {
        for (int i = 0; i < 20; i++) {
            ended(FIRST_ROW, Map.of(0, 1_001L, 1, 1L));
            ended(SECOND_ROW, Map.of(2, 9_001L, 3, 1L));
        }
        assertLast(3, 0.9);
    }

    public void aSampledCollectiveStandsForTheOthersOfItsLine() {
        ended(FIRST_ROW, 990, Map.of(0, 1_001L, 1, 1L));
        ended(SECOND_ROW, Map.of(2, 10_001L, 3, 1L));
        assertLast(1, 0.99);
    }

    public void aLongHangOutweighsTheCollectivesBeforeIt() {
        for (int i = 0; i < 5; i++) {
            ended(WORLD, Map.of(0, 11L, 1, 11L, 2, 1L, 3, 11L));
        }
        stuck(WORLD, 90_000, 0, 2, 3);
        assertLast(1, 1);
    }

    public void onlyAMemberIsAbsentAlsoFromItsTeamsFirstCollective() {
        pes.get(3).totals().reached().put(SECOND_ROW, 0L);
        stuck(SECOND_ROW, 90_000, 2);
        assertLast(3, 1);
    }

    public void aMemberThatHasLeftTheCollectiveIsNotAbsent() {
        ended(WORLD, Map.of(0, 1L, 1, 2L, 2, 2L, 3, 2L));
        arrive(0, WORLD);
        stuck(WORLD, 90_000, 1, 2);
        assertLast(3, 1);
    }

    public void absentMembersShareTheWait() {
        ended(WORLD, Map.of(0, 2L, 1, 2L, 2, 2L, 3, 1L));
        stuck(WORLD, 90_000, 0, 1);
        assertLast(3, 0.5);
    }

    public void aMemberIsAbsentOnlyAsFarAsItsRecordingReaches() {
        pes.get(3).totals().reached().put(SECOND_ROW, 0L);
        stuck(SECOND_ROW, 1_000, 2);
        stopEarly(2, 5_000);

        stopEarly(3, 4_900);
        assertLast(3, 0.9);

        stopEarly(3, 3_000);
        assertThat(last()).isEmpty();
    }

    public void nobodyIsAbsentWhileARecordingIsMissing() {
        ended(FIRST_ROW, Map.of(0, 11L, 1, 1L));
        stuck(FIRST_ROW, 90_000, 0);
        pes = pes.subList(0, PES - 1);
        assertThat(last()).isEmpty();
    }
}
