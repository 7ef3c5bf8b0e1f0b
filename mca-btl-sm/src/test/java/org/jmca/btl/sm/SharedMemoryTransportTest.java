package org.jmca.btl.sm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jmca.fixtures.DescriptorLimit;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.Packet;
import org.jmca.fixtures.SlowLauncher;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Segment;
import org.jmca.spi.job.SharedMemory;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class SharedMemoryTransportTest {
    private static final long HOUR = TimeUnit.HOURS.toNanos(1);

    /** PEs 0 and 1 are neighbours, and PE 2 is on a pretended second host. */
    private static final class Host implements AutoCloseable {
        final FakeJob job = FakeJob.of(3, pe -> pe / 2);
        private final List<Transport> transports;

        Host(String ringSize) {
            transports = job.set("btl_sm_ring_size", ringSize).start(SharedMemoryComponent::new);
        }

        Transport transport(int pe) {
            return transports.get(pe);
        }

        @Override
        public void close() {
            job.close();
        }
    }

    private static boolean send(Endpoint endpoint, long number) {
        return endpoint.trySend(0, number, 0, 0, 0, MemorySegment.NULL, 0, 0);
    }

    public void reachesOnlyOthersOfItsHostAndDomain() {
        try (var host = new Host("4k")) {
            assertThat(host.transport(0).reaches(1)).isTrue();
            assertThat(host.transport(0).reaches(0)).isFalse();
            assertThat(host.transport(0).reaches(2)).isFalse();
            host.job.pe(1).card.replaceAll((_, value) -> value.replace("pid:[", "pid:[1"));
            assertThat(host.transport(0).reaches(1)).isFalse();
            assertThat(host.transport(1).reaches(0)).isFalse();
        }
    }

    public void theRingSizeSetsThePayloadAndTheRoom() {
        for (int size : new int[] {4096, 65_536}) {
            try (var host = new Host("" + size)) {
                Endpoint endpoint = host.transport(0).endpoint(1);
                int sent = 0;
                while (send(endpoint, sent)) {
                    sent++;
                }
                assertThat(endpoint.maxPayload()).isEqualTo(size / 4);
                assertThat(sent).isEqualTo(size / 64 - 1);
                assertThat(host.transport(1).poll()).isEqualTo(sent);
                assertThat(send(endpoint, sent)).isTrue();
            }
        }
    }

    public void ringsShrinkAsTheJobGrowsAndPiecesStayShort() {
        for (int[] nPesAndKib : new int[][] {{2, 512}, {32, 256}, {200, 128}}) {
            try (FakeJob job = FakeJob.onOneHost(nPesAndKib[0])) {
                Endpoint endpoint =
                        job.start(SharedMemoryComponent::new).getFirst().endpoint(1);
                int sent = 0;
                while (send(endpoint, sent)) {
                    sent++;
                }
                assertThat(sent).isEqualTo(nPesAndKib[1] * 1024 / 64 - 1);
                assertThat(endpoint.maxPayload()).isEqualTo(32 << 10);
            }
        }
        assertThatThrownBy(() -> new Host("1k")).hasMessageContainingAll("btl_sm_ring_size", "4KiB or more");
    }

    public void sendingAndWatchingNeverWaitForTheLauncher() {
        try (FakeJob job = FakeJob.onOneHost(2)) {
            var launcher = new SlowLauncher(job);
            job.pe(0).provide(launcher);
            Endpoint endpoint = job.start(SharedMemoryComponent::new).getFirst().endpoint(1);
            endpoint.watch();
            assertThat(send(endpoint, 7)).isFalse();
            launcher.answer();
            assertThat(send(endpoint, 7)).isTrue();
            assertThat(job.failures()).isEmpty();
        }
    }

    public void runningOutOfDescriptorsNamesTheLimitAndBlamesNoPeer() throws IOException {
        try (var host = new Host("4k");
                SharedMemory memory = SharedMemory.create(4096)) {
            host.transport(1).expose(new Segment(0, memory));
            Endpoint connected = host.transport(0).endpoint(1);
            Endpoint unused = host.transport(1).endpoint(0);
            assertThat(send(connected, 0)).isTrue();
            assertThatThrownBy(() -> DescriptorLimit.withNoneLeft(() -> connected.map(0)))
                    .hasMessageContainingAll("cannot map heap segment 0 of PE 1", "ulimit -n");
            assertThat(connected.map(0).byteSize()).isEqualTo(4096);
            assertThat(host.job.failures()).isEmpty();

            DescriptorLimit.withNoneLeft(() -> send(unused, 0));
            assertThat(host.job.failures()).singleElement().asString().contains("no shared memory", "ulimit -n");
        }
    }

    public void anInboxThatCannotBeMappedNamesTheLimits() {
        try (var host = new Host("4k")) {
            host.job.pe(1).card.compute("btl.sm.inbox", (_, handle) -> handle.replaceAll("\\d+$", "" + (1L << 60)));
            assertThat(send(host.transport(0).endpoint(1), 0)).isFalse();
            assertThat(host.job.failures()).singleElement().asString().contains("vm.max_map_count", "ulimit -v");
        }
    }

    public void aSleeperIsWokenByAMessageOrAWake() throws Exception {
        try (var host = new Host("4k")) {
            Transport sleeper = host.transport(1);
            Endpoint endpoint = host.transport(0).endpoint(1);
            assertThat(sleeper.arm()).isTrue();
            sleeper.wake();
            sleeper.block(HOUR);

            for (int round = 0; round < 100; round++) {
                assertThat(sleeper.arm()).isTrue();
                var asleep = CompletableFuture.runAsync(() -> sleeper.block(HOUR));
                Thread.sleep(round % 2);
                assertThat(send(endpoint, round)).isTrue();
                asleep.get();
                assertThat(sleeper.arm()).isFalse();
                assertThat(sleeper.poll()).isPositive();
            }
            assertThat(host.job.pe(1).received).hasSize(100);
            assertThat(host.job.failures()).isEmpty();
        }
    }

    public void segmentsAreMappedWithoutTheOwnersHelpAndTheirIdsAreUsedAgain() throws IOException {
        try (var host = new Host("4k")) {
            Endpoint endpoint = host.transport(0).endpoint(1);
            for (long size : new long[] {4096, 8192}) {
                try (SharedMemory memory = SharedMemory.create(size)) {
                    var segment = new Segment(1023, memory);
                    host.transport(1).expose(segment);
                    MemorySegment mapped = endpoint.map(1023);
                    mapped.set(JAVA_LONG, size - 8, size);
                    assertThat(memory.memory().get(JAVA_LONG, size - 8)).isEqualTo(size);
                    assertThat(endpoint.map(1023)).isSameAs(mapped);

                    host.transport(0).withdraw(segment);
                    host.transport(1).withdraw(segment);
                    assertThat(mapped.scope().isAlive()).isFalse();
                    assertThatThrownBy(() -> endpoint.map(1023)).hasMessageContaining("no such segment");
                }
            }
            assertThat(host.job.failures()).isEmpty();
        }
    }

    public void aMappingMadeDuringAWithdrawalDoesNotStandInForTheNextSegment() throws IOException {
        try (var host = new Host("4k");
                SharedMemory former = SharedMemory.create(4096);
                SharedMemory next = SharedMemory.create(8192)) {
            Endpoint endpoint = host.transport(0).endpoint(1);
            host.transport(0).expose(new Segment(1, former));
            host.transport(1).expose(new Segment(1, former));
            host.transport(0).withdraw(new Segment(1, former));
            assertThat(endpoint.map(1).byteSize()).isEqualTo(4096);
            host.transport(1).withdraw(new Segment(1, former));

            host.transport(0).expose(new Segment(1, next));
            host.transport(1).expose(new Segment(1, next));

            assertThat(endpoint.map(1).byteSize()).isEqualTo(8192);
        }
    }

    public void aClosedPeerIsReportedAfterItsLastMessages() {
        try (var host = new Host("4k")) {
            Endpoint watched = host.transport(0).endpoint(1);
            watched.watch();
            assertThat(host.transport(0).poll()).isZero();

            assertThat(send(host.transport(1).endpoint(0), 7)).isTrue();
            host.job.pe(1).close();
            watched.watch();
            watched.watch();
            host.transport(0).poll();
            assertThat(host.job.pe(0).received)
                    .extracting(Packet::from, Packet::a)
                    .containsExactly(tuple(1, 7L));
            assertThat(host.job.failures()).containsExactly("PE 1 failed: it has left the job");
            assertThat(host.job.pe(0).receivedBeforeFailure).isOne();
            assertThat(send(watched, 0)).isFalse();
        }
    }

    public void mappingTheMemoryOfAPeerThatIsGoneThrowsAndReportsIt() {
        try (var host = new Host("4k")) {
            host.job.pe(1).close();
            assertThatThrownBy(() -> host.transport(0).endpoint(1).map(0)).hasMessageContaining("PE 1");
            assertThat(host.job.failures()).singleElement().asString().startsWith("PE 1 failed: its process has ended");
        }
    }

    public void aKilledProcessIsNoticedWhileItIsStillAZombie() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        // The shell turns into a sleep, which never reaps the JVM.
        Process parent = new ProcessBuilder(
                        "sh",
                        "-c",
                        "\"$@\" & exec sleep 60",
                        "sh",
                        java,
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName())
                .start();
        try (var host = new Host("4k")) {
            host.job.pe(1).card.put("btl.sm.inbox", parent.inputReader().readLine());
            Endpoint watched = host.transport(0).endpoint(1);
            watched.watch();
            assertThat(host.transport(0).poll()).isZero();

            ProcessHandle victim = parent.children().findFirst().orElseThrow();
            victim.destroyForcibly();
            while (host.transport(0).poll() == 0) {
                Thread.sleep(5);
                watched.watch();
            }
            assertThat(Files.exists(Path.of("/proc/" + victim.pid()))).isTrue();
            assertThat(host.job.failures()).containsExactly("PE 1 failed: its process has ended");
        } finally {
            parent.children().forEach(ProcessHandle::destroyForcibly);
            parent.destroyForcibly();
        }
    }

    /** Offers an inbox until it is killed. */
    public static final class OtherProcess {
        public static void main(String[] arguments) throws InterruptedException {
            try (var host = new Host("4k")) {
                System.out.println(host.job.detail(1, "btl.sm.inbox"));
                Thread.sleep(60_000);
            }
        }
    }
}
