package org.jmca.transports;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.jmca.cli.Jobs;
import org.testng.annotations.Test;

/** Jobs across two network namespaces. It needs root, iproute2 and nftables. */
@Test(groups = "system", timeOut = 120_000)
public class NamespacesIT {
    /** The timeout of 3 s, the end of the job, and a busy machine. The kernel alone would take a quarter of an hour. */
    private static final Duration SOON = Duration.ofSeconds(15);

    private static String awaitReady(Jobs.Running job) {
        return job.awaitOutput(output -> Gated.areReady(output, 2));
    }

    private static void signal(String name, ProcessHandle process) {
        Jobs.command("sh", "-c", "kill -" + name + " " + process.pid()).run().expect(0);
    }

    private static String failsSoon(Jobs.Running job) {
        long start = System.nanoTime();
        Jobs.Result result = job.finish();
        assertThat(result.status()).as("%s", result).isNotZero();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).as("%s", result).isLessThan(SOON);
        return result.err();
    }

    public void integerSortFindsItsWayPastDecoyBridges() {
        try (var hosts = new TwoHosts()) {
            Jobs.Result result =
                    hosts.job(List.of("examples/IntegerSort.java"), "30s").run().expect(0);
            assertThat(result.out()).contains("verified");
            assertThat(result.err())
                    .contains("listening on 172.17.0.1", "connected to PE 1 at /10.77.0.2")
                    .doesNotContain("from /172.17.0.1");
        }
    }

    public void anUnreachablePeersAddressesAreListedBridgeLast() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate()) {
            hosts.cut();
            Jobs.Result result = hosts.job(gate.program(), "3s").run();
            assertThat(result.status()).isNotZero();
            assertThat(result.err())
                    .containsPattern("PE \\d failed: .*tried 10.77.0.\\d:\\d+ \\(no answer\\), 172.17.0.1:\\d+ \\(");
        }
    }

    public void aFirstConnectionWaitsForARouteUntilTheTimeout() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate()) {
            gate.open();
            hosts.loseRoutes();
            Jobs.Result result = hosts.job(gate.program(), "3s").run();
            assertThat(result.status()).isNotZero();
            assertThat(result.err()).containsPattern("PE \\d failed: .*tried 10.77.0.\\d:\\d+ \\(No route to host\\)");

            try (Jobs.Running job = hosts.job(gate.program(), "30s").start()) {
                Thread.sleep(4_000);
                hosts.restoreRoutes();
                assertThat(job.finish().expect(0).out()).contains("intact 0", "intact 1");
            }
        }
    }

    public void anIdleLinkThatIsCutFailsTheJob() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate();
                Jobs.Running job = hosts.job(gate.program(), "3s").start()) {
            awaitReady(job);
            Thread.sleep(2_500);
            hosts.cut();
            assertThat(failsSoon(job)).containsPattern("PE \\d failed: .*(timed out|out of reach)");
        }
    }

    /** PE 1 is stopped, so only PE 0 can notice, and its kernel has unacknowledged data. */
    public void aCutUnderDataInFlightFailsTheJob() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate();
                Jobs.Running job = hosts.job(gate.program(), "3s").start()) {
            signal("STOP", Gated.process(awaitReady(job), 1));
            hosts.cut();
            gate.open();
            assertThat(failsSoon(job)).containsPattern("PE 1 failed: its host .* out of reach for 3 s");
        }
    }

    public void aPausedPeerWithFullBuffersIsAliveUntilTheLinkIsCut() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate();
                Jobs.Running job = hosts.job(gate.program(), "3s").start()) {
            String output = awaitReady(job);
            signal("STOP", Gated.process(output, 1));
            gate.open();
            Thread.sleep(8_000);
            assertThat(Gated.process(output, 0).isAlive()).isTrue();
            hosts.cut();
            assertThat(failsSoon(job)).containsPattern("PE 1 failed: its host .* out of reach for 3 s");
        }
    }

    public void aLongerTimeoutRidesOutAnOutage() throws Exception {
        try (var hosts = new TwoHosts();
                var gate = new Gate();
                Jobs.Running job = hosts.job(gate.program(), "15s").start()) {
            awaitReady(job);
            hosts.cut();
            gate.open();
            Thread.sleep(6_000);
            hosts.mend();
            assertThat(job.finish().expect(0).out()).contains("intact 0", "intact 1");
        }
    }
}
