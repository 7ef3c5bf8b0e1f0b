package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.testng.annotations.Test;

/** The totals, on a clock that the test makes up. */
@Test
public class TotalsTest {
    private static final int CALLS = 3_000_000;
    private static final Place SHORT = new Place("Team.sync", "A.a", "A.java:1");
    private static final Place LONGER = new Place("Team.sync", "A.a", "A.java:2");
    private static final Place RARE = new Place("Team.sync", "A.a", "A.java:3");

    /** One PE's collectives. */
    private static final class Pe {
        final Stratum stratum = new Stratum(Activity.COLLECTIVE);
        final Call call = new Call(new Tally(0, 0, 1, 0, 0), Thread.currentThread());
        int kinds = 1;
        long now;
        long stacksRead;

        void call(Place place, long nanos) {
            call.start = now;
            call.arrival = now;
            call.bytes = 8;
            call.sequence++;
            now += nanos;
            long others = stratum.draw(call, now, kinds);
            if (others == Stratum.SKIP) {
                stratum.skip(call, now);
            } else {
                stacksRead++;
                stratum.sites.computeIfAbsent(place, _ -> new Site()).add(call, now, others);
            }
        }

        Set<Long> keptCollectives() {
            return stratum.sites.get(SHORT).arrivals.stream()
                    .map(Arrival::sequence)
                    .collect(Collectors.toSet());
        }
    }

    public void waitsThatAreTimedFromOutsideAreEstimatesUnlessTheyLastSeveralTicks() {
        Tally tally = new Tally(0, 0, 1, 0, 0);
        long tick = tally.lookout.pauseNanos();
        for (long start = 0; start < 100 * tick; start += 10 * tick) {
            tally.addWait(Call.ofWait(tally, Thread.currentThread(), Activity.AWAIT, start, 0), start + tick, SHORT);
            tally.addWait(
                    Call.ofWait(tally, Thread.currentThread(), Activity.AWAIT, start, 0), start + 5 * tick, LONGER);
        }

        assertThat(tally.strata.getFirst().totals())
                .filteredOn(Stratum.Total::estimated)
                .extracting(Stratum.Total::place)
                .containsExactly(SHORT);
    }

    public void sumsStayExactAndLinesGetTheirSharesFromFewStacks() {
        Pe pe = new Pe();
        for (int i = 1; i <= CALLS; i++) {
            pe.call(i % 3 == 0 ? LONGER : SHORT, i % 3 == 0 ? 2_000 : 200);
            if (i % 1_000_000 == 0) {
                pe.call(RARE, 50_000_000);
            }
        }

        List<Stratum.Total> totals = pe.stratum.totals();

        assertThat(totals.stream().mapToLong(Stratum.Total::calls).sum()).isEqualTo(CALLS + 3);
        assertThat(totals.stream().mapToLong(Stratum.Total::bytes).sum()).isEqualTo(8L * (CALLS + 3));
        assertThat(totals.stream().mapToLong(Stratum.Total::nanos).sum()).isEqualTo(pe.now);
        assertThat(totals).extracting(Stratum.Total::place).containsExactly(SHORT, LONGER, RARE);
        assertThat(totals).extracting(Stratum.Total::estimated).containsExactly(true, true, false);
        assertThat(totals.get(1).calls()).isCloseTo(CALLS / 3, withinPercentage(10));
        assertThat(totals.get(1).nanos()).isCloseTo(2_000L * CALLS / 3, withinPercentage(10));
        assertThat(totals.get(2).calls()).isEqualTo(3);
        assertThat(totals.get(2).nanos()).isEqualTo(150_000_000);
        assertThat(pe.stacksRead).isLessThan(CALLS / 200);
    }

    public void pesThatSampleAtDifferentRatesKeepTheSameCollectives() {
        Pe fast = new Pe();
        Pe slow = new Pe();
        for (int i = 0; i < CALLS; i++) {
            fast.call(SHORT, 300);
            slow.call(SHORT, 5_000);
        }

        assertThat(slow.stacksRead).isGreaterThan(2 * fast.stacksRead);
        assertThat(fast.keptCollectives()).hasSize(128).isEqualTo(slow.keptCollectives());
    }

    public void manyKindsReadNoMoreStacksThanAFew() {
        Pe oneKind = new Pe();
        oneKind.kinds = Stratum.VARIANTS;
        for (int i = 0; i < CALLS / Stratum.VARIANTS; i++) {
            oneKind.call(SHORT, 5_000);
            oneKind.now += (Stratum.VARIANTS - 1) * 5_000L; // The other kinds' calls.
        }

        assertThat(oneKind.stacksRead * Stratum.VARIANTS).isLessThan(CALLS / 25);
        assertThat(oneKind.stratum.totals().getFirst().calls()).isEqualTo(CALLS / Stratum.VARIANTS);
    }

    public void aLineKeepsTheTimeOfTheWaitsThatGaveUpOnItsLatestCollective() {
        Call wait = new Pe().call.needs(7);
        Site site = new Site();
        for (long collective : List.of(3L, 4L, 4L)) {
            wait.givesUp(collective);
            site.add(wait, 100, 0);
        }

        assertThat(site.stall).isEqualTo(new Site.Stall(7, 4, 200));
    }

    public void aThreadThatLivesOnKeepsNoTotalsOfAnEndedRecording() {
        WeakReference<Tally> ended = countOneCall();

        System.gc();

        assertThat(ended.get()).isNull();
    }

    private static WeakReference<Tally> countOneCall() {
        Tally tally = new Tally(0, 0, 1, System.nanoTime(), 0);
        try (Call call = tally.begin(Activity.COLLECTIVE)) {
            System.gc();
            assertThat(tally.callInProgress()).isSameAs(call);
        }
        return new WeakReference<>(tally);
    }
}
