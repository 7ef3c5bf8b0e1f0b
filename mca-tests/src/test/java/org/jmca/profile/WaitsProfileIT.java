package org.jmca.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.profile.Profiled.ROUNDS;
import static org.jmca.profile.Profiled.SLOW_PE;
import static org.jmca.profile.Profiles.java;
import static org.jmca.profile.Profiles.line;
import static org.jmca.profile.Profiles.report;
import static org.jmca.profile.Profiles.run;
import static org.jmca.profile.Profiles.site;

import com.typesafe.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jmca.cli.Jobs;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Profiles of jobs that wait in futures or in several threads. */
@Test(singleThreaded = true)
public class WaitsProfileIT {
    private Path profile;

    @BeforeMethod(alwaysRun = true)
    public void makeFolder() throws IOException {
        profile = Files.createTempDirectory("jmca-waits");
    }

    @AfterMethod(alwaysRun = true)
    public void deleteFolder() throws IOException {
        Profiles.delete(profile);
    }

    public void countsWaitsForFuturesThatDependOnAsyncCalls() throws IOException {
        run("-n 3 --profile " + profile, "futures").run().expect(0);

        Config report = report(profile);
        assertFindsWaitsForFutures(report);
        assertWaitsForSlowPe(report, "third thread");
        assertThat(site(report, "timed out").getInt("lastPe")).isEqualTo(SLOW_PE);
        assertThat(site(report, "chain of collectives").getInt("lastPe")).isEqualTo(SLOW_PE);
        assertThat(report.getStringList("notes")).isEmpty();
        assertThat(Profiles.parse(Files.readString(profile.resolve("trace.json")))
                        .getConfigList("traceEvents"))
                .filteredOn(event -> event.hasPath("args.line")
                        && event.getString("args.line").equals(line("all of")))
                .singleElement()
                .matches(event -> event.getDouble("dur") > Profiled.LATE_MILLIS * 1e3 / 4);
    }

    @Test(groups = "system")
    public void aJvmThatHidesTheFuturesCountsTheSameWaitsAndNamesTheOption() {
        java("-Xmx1g", "futures-in-one-jvm", profile.toString()).run().expect(0);

        Config report = report(profile);
        assertFindsWaitsForFutures(report);
        assertWaitsForSlowPe(report, "for a third thread");
        String option = "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED";
        assertThat(report.getStringList("notes")).singleElement().asString().contains(option);

        java(option, "futures-in-one-jvm", profile.toString()).run().expect(0);

        assertWaitsForSlowPe(report(profile), "long stage", "third thread");
        assertThat(report(profile).getStringList("notes")).isEmpty();
    }

    @Test(groups = "system")
    public void aHangInAnAsyncCollectiveNamesTheAbsentMember() {
        run("-n 3 --timeout 12s --profile " + profile, "hang-async").run().expect(124);

        for (String way : List.of("own future", "dependent future")) {
            assertThat(site(report(profile), way).getInt("unfinished")).as(way).isOne();
            assertThat(site(report(profile), way).getInt("lastPe")).as(way).isEqualTo(SLOW_PE);
        }
    }

    @Test(groups = "system")
    public void timedGetsThatGiveUpNameTheAbsentMemberEvenIfItHasClosedTheTeam() {
        run("-n 3 --timeout 14s --profile " + profile, "polled-hang").run().expect(124);

        Config polled = site(report(profile), "polled");
        assertThat(polled.getInt("lastPe")).isEqualTo(SLOW_PE);
        assertThat(polled.getLong("calls")).isEqualTo(3 + 2 * Profiled.POLLS);
    }

    @Test(groups = "system")
    public void aPeThatComputesBesideAListenerIsNotWaiting() {
        run("-n 1 --profile " + profile, "beside").run().expect(0);

        assertThat(waitingShareOfPe0(report(profile))).isLessThan(0.35);
    }

    @Test(groups = "system")
    public void aPeWaitsWhileAnyOfItsManyThreadsDoes() {
        run("-n 2 --profile " + profile, "many-waiters").run().expect(0);

        assertThat(report(profile).getConfigList("pes").getFirst().getDouble("waitingSeconds"))
                .isGreaterThan(ROUNDS * Profiled.LATE_MILLIS / 2e3);
    }

    @Test(groups = "system")
    public void waitsInARowOnOneQueueKeepTheirLines() {
        run("-n 2 --profile " + profile, "one-queue").run().expect(0);

        for (String take : List.of("first take", "second take")) {
            assertThat(site(report(profile), take).getLong("calls")).as(take).isEqualTo(2);
        }
    }

    @Test(groups = "system")
    public void aVirtualThreadsTakesAtOneLineAreAllCountedOrMarkedAsAnEstimate() {
        run("-n 2 --profile " + profile, "takes-in-a-loop").run().expect(0);

        Config takes = site(report(profile), "take in a loop");
        assertThat(takes.getDouble("waitedSeconds")).isGreaterThan(ProfiledQueues.TAKES * Profiled.LATE_MILLIS / 4e3);
        // A take does not block if its PE has been held up until the message came.
        long fewest = takes.getBoolean("estimated") ? 1 : ProfiledQueues.TAKES - 2;
        assertThat(takes.getLong("calls")).isBetween(fewest, (long) ProfiledQueues.TAKES);
    }

    @Test(groups = "system")
    public void heartbeatsNeitherHideAWaitOnAQueueNorCountAsOne() {
        run("-n 2 --profile " + profile, "heartbeats").run().expect(0);

        Config report = report(profile);
        Config poll = site(report, "beside heartbeats");
        assertThat(poll.getDouble("waitedSeconds")).isGreaterThan(Profiled.LATE_MILLIS / 2e3);
        assertThat(poll.getInt("lastPe")).isOne();
        assertThat(poll.getBoolean("estimated")).isTrue();
        assertThat(report.getConfigList("sites"))
                .extracting(site -> site.getString("line"))
                .doesNotContain(line("between beats"));
    }

    @Test(groups = "system")
    public void aPoolsWakeUpsAreNotBlamedOnRepliesThatComeMeanwhile() {
        for (String program : List.of("quick-tasks", "quick-tasks-in-a-crowd")) {
            run("-n 2 --profile " + profile, program).run().expect(0);

            assertThat(report(profile).getConfigList("sites"))
                    .filteredOn(site -> site.getString("line").equals(line("quick task")))
                    .allMatch(site -> site.getLong("calls") < ProfiledWaits.QUICK_TASKS / 200);
        }
    }

    @Test(groups = "system")
    public void waitsBetweenTwoTicksAreFoundAmongManyThreads() {
        Jobs.Result result = run("-n 2 --profile " + profile, "quick-replies-in-a-crowd")
                .run()
                .expect(0);

        Config report = report(profile);
        long waits = Long.parseLong(result.out().strip());
        // A spurious wake-up can cut a wait in two.
        assertThat(site(report, "quick reply").getLong("calls")).isBetween(2 * waits / 3, waits + waits / 20);
        assertThat(site(report, "after a burst").getBoolean("estimated")).isFalse();
    }

    @Test(groups = "system")
    public void callsAtTheEndOfADeepStackHaveTheirLine() {
        run("-n 1 --profile " + profile, "deep").run().expect(0);

        Config deep = site(report(profile), "deep");
        assertThat(deep.getLong("calls")).isEqualTo(ROUNDS);
        assertThat(deep.getString("call")).isEqualTo("Shmem.barrier");
    }

    @Test(groups = "system")
    public void aHelpersSleepIsNotWaitingAndItsPollsForAnothersCallAre() {
        run("-n 2 --profile " + profile, "helpers").run().expect(0);

        Config report = report(profile);
        assertThat(site(report, "consumer").getDouble("waitedSeconds")).isGreaterThan(Profiled.LATE_MILLIS / 2e3);
        assertThat(report.getConfigList("sites"))
                .filteredOn(site -> site.getString("line").equals(line("for a sleeper")))
                .allMatch(site -> site.getDouble("waitedSeconds") < 3 * Profiled.LATE_MILLIS / 1e3);
    }

    @Test(groups = "system")
    public void aHangOnAPromiseToWhichNoFutureLeadsShowsItsLine() {
        run("-n 3 --timeout 12s --profile " + profile, "hang-in-map").run().expect(124);

        for (String way : List.of("no promise", "no permit")) {
            assertThat(site(report(profile), way).getInt("unfinished")).as(way).isOne();
            assertThat(site(report(profile), way).getInt("lastPe")).as(way).isEqualTo(SLOW_PE);
        }
        assertThat(site(report(profile), "no permit").getString("call")).isEqualTo("Semaphore.acquireUninterruptibly");
        assertThat(waitingShareOfPe0(report(profile))).isGreaterThan(0.5);
    }

    @Test(groups = "system")
    public void aHangInADependentFutureShowsItsMessageAndItsLine() {
        Jobs.Result result = run("-n 3 --timeout 12s --profile " + profile, "hang-in-future")
                .run()
                .expect(124);

        assertThat(result.err())
                .containsPattern("PE 0:\n    waiting for a future, at .*" + line("no message") + "\\)\n"
                        + "    a future waits for a message from PE 2 with tag 7")
                .containsPattern(
                        "in Team.receive, waiting for a message from PE 2 with tag 9.*" + line("in a callback"))
                .containsPattern(line("no message") + " +Future.join .*unfinished.* PE 2 ");
    }

    /** These do not depend on the JVM's options. */
    private static void assertFindsWaitsForFutures(Config report) {
        assertWaitsForSlowPe(report, "all of", "any of", "stage", "long stage", "by hand", "timed");
        assertWaitsForSlowPe(report, "in a map", "handed over", "latch", "queue", "for a task");
        assertWaitsForSlowPe(report, "for a thread in time");
        assertThat(site(report, "start").getIsNull("lastPe")).isTrue();
        assertThat(site(report, "latch").getString("call")).isEqualTo("CountDownLatch.await");
        assertThat(site(report, "timed out").getDouble("waitedSeconds")).isGreaterThan(Profiled.LATE_MILLIS / 4e3);
        assertThat(report.getConfigList("sites"))
                .extracting(site -> site.getString("line"))
                .doesNotContain(
                        line("local work"),
                        line("virtual work"),
                        line("submitted work"),
                        line("last work"),
                        line("helper's work"),
                        line("helper in time"),
                        line("helper's latch"));
        assertThat(waitingShareOfPe0(report)).isGreaterThan(0.25);
    }

    private static double waitingShareOfPe0(Config report) {
        return report.getConfigList("pes").getFirst().getDouble("waitingShare");
    }

    private static void assertWaitsForSlowPe(Config report, String... ways) {
        for (String way : ways) {
            Config site = site(report, way);
            assertThat(site.getInt("lastPe")).as(way).isEqualTo(SLOW_PE);
            assertThat(site.getLong("calls")).as(way).isOne();
            assertThat(site.getDouble("waitedSeconds")).as(way).isGreaterThan(Profiled.LATE_MILLIS / 4e3);
        }
    }
}
