package org.jmca.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.stack.Composition;
import org.jmca.stack.Launch;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class TestJobTest {
    public void returnsEachResult() {
        assertThat(TestJob.of(3).call(shmem -> shmem.myPe() + 10 * shmem.world().allReduce(1, Op.SUM)))
                .containsExactly(30L, 31L, 32L);
    }

    public void placesPesOnHosts() {
        assertThat(transportsOfFirst(TestJob.of(4).hosts(2))).containsExactly("self", "sm", "tcp", "tcp");
        assertThat(transportsOfFirst(TestJob.of(4).hosts(pe -> pe % 2))).containsExactly("self", "tcp", "sm", "tcp");
        assertThat(transportsOfFirst(TestJob.of(2).set("btl", "tcp"))).containsExactly("self", "tcp");
        assertThat(transportsOfFirst(TestJob.of(2).environment("MCA_btl", "tcp")))
                .containsExactly("self", "tcp");
        assertThat(transportsOfFirst(TestJob.of(3).hosts(2).fabric(Fabric.ideal())))
                .containsExactly("self", "sm", "sim");
    }

    private static List<String> transportsOfFirst(TestJob job) {
        return job.call(shmem -> shmem.module(Composition.class).orElseThrow().peers().stream()
                        .map(peer -> peer.transport().replace("verbs", "tcp"))
                        .toList())
                .getFirst();
    }

    public void hidesTheSurroundingsOfThisProcess() {
        TestJob.of(1).runMain(_ -> {
            assertThat(Launch.current().environment()).containsOnlyKeys(Launch.HOST_VARIABLE);
            assertThat(Launch.current().properties()).containsOnlyKeys("mca.pmi");
        });
    }

    public void rethrowsTheFirstRealFailure() {
        IllegalStateException mine = new IllegalStateException("mine");
        Outcome outcome = TestJob.of(3).hosts(2).fabric(Fabric.seeded(17)).attempt(shmem -> {
            if (shmem.myPe() == 1) {
                throw mine;
            }
            shmem.barrier();
        });
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.thrownBy(0)).containsInstanceOf(PeerFailedException.class);
        assertThat(outcome.leaks()).isEmpty();
        assertThatThrownBy(outcome::orThrow).isSameAs(mine).hasStackTraceContaining("PE 1 of a job of 3 PEs");
        assertThat(mine).hasStackTraceContaining("Fabric.seeded(17L)");
    }

    public void wrapsACheckedException() {
        IOException checked = new IOException("checked");
        assertThatThrownBy(() -> TestJob.of(1).run(_ -> {
                    throw checked;
                }))
                .isInstanceOf(AssertionError.class)
                .cause()
                .isSameAs(checked);
    }

    public void failsStartUpWhenOnePeHasABadParameter() {
        Outcome outcome = TestJob.of(3).set(2, "spml_ikrit_np", "many").attempt(_ -> {});
        assertThat(outcome.failure().orElseThrow())
                .isInstanceOf(ShmemException.class)
                .hasMessageContaining("many");
        assertThat(outcome.leaks()).isEmpty();
    }

    public void runsAnApplicationsMain() {
        Queue<String> seen = new ConcurrentLinkedQueue<>();
        TestJob.of(2).runMain(args -> Shmem.run(shmem -> seen.add(args[0] + shmem.myPe())), "PE ");
        assertThat(seen).containsExactlyInAnyOrder("PE 0", "PE 1");
    }

    public void aMainThatThrowsEndsOnlyTheJob() {
        IllegalStateException mine = new IllegalStateException("mine");
        Outcome outcome = TestJob.of(3)
                .attemptMain(_ -> Shmem.run(shmem -> {
                    if (shmem.myPe() == 2) {
                        throw mine;
                    }
                    shmem.barrier();
                }));
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.failure()).containsSame(mine);
        assertThat(outcome.leaks()).isEmpty();
    }

    public void exitEndsOnlyTheJob() {
        for (int status : List.of(0, 7)) {
            TestJob job = TestJob.of(3).hosts(2);
            Program program = shmem -> {
                if (shmem.myPe() == 1) {
                    shmem.exit(status);
                }
                shmem.barrier();
            };
            for (Outcome outcome : List.of(job.attempt(program), job.attemptMain(_ -> Shmem.run(program)))) {
                assertThat(outcome.status()).isEqualTo(status);
                assertThat(outcome.failure().isPresent())
                        .as("%s", outcome.failure())
                        .isEqualTo(status != 0);
                assertThat(outcome.leaks()).isEmpty();
            }
        }
    }

    public void aPeThatNeverJoinsFailsTheOthers() {
        Outcome outcome = TestJob.of(2).environment(0, "JOIN", "yes").attemptMain(_ -> {
            if (Launch.current().environment().containsKey("JOIN")) {
                Shmem.init().close();
            }
        });
        assertThat(outcome.failure().orElseThrow()).hasMessageContaining("PE 1 has ended");
    }

    public void aPeThatDoesNotCloseFailsTheOthers() {
        Queue<Shmem> open = new ConcurrentLinkedQueue<>();
        Outcome outcome = TestJob.of(2).withoutLeakChecks().attemptMain(_ -> {
            Shmem shmem = Shmem.init();
            open.add(shmem);
            if (shmem.myPe() == 0) {
                shmem.barrier();
            }
        });
        open.forEach(shmem -> {
            shmem.abort(new Exception("the test is over"));
            shmem.close();
        });
        assertThat(outcome.failure().orElseThrow()).hasMessageContaining("PE 1 ended without closing");
        assertThat(outcome.thrownBy(0)).containsInstanceOf(PeerFailedException.class);
    }

    public void aTimeoutSaysWhatEachPeWaitsFor() {
        // The time includes start-up, so it grows until every PE has got as far as its wait in the first half.
        for (int millis = 500; ; millis *= 2) {
            long halfway = System.nanoTime() + Duration.ofMillis(millis / 2).toNanos();
            AtomicInteger inTime = new AtomicInteger();
            Outcome outcome = TestJob.of(3).timeout(Duration.ofMillis(millis)).attempt(shmem -> {
                inTime.addAndGet(System.nanoTime() - halfway < 0 ? 1 : 0);
                if (shmem.myPe() == 0) {
                    shmem.receive(2);
                }
                shmem.barrier();
            });
            if (inTime.get() == 3) {
                expectTimeoutReport(outcome, millis);
                return;
            }
        }
    }

    private static void expectTimeoutReport(Outcome outcome, int millis) {
        assertThat(outcome.status()).isEqualTo(Outcome.TIMED_OUT);
        assertThat(outcome.failure().orElseThrow())
                .hasMessageContainingAll(
                        "more than " + millis + " ms", "PEs [0]", "PEs [1, 2]", "message", "TestJobTest.java")
                .hasMessageContaining("PE 0 has not arrived at sync() or barrier() on the world");
        assertThat(outcome.leaks()).isEmpty();
    }

    public void onlyExpectedWarningsAreAllowed() {
        TestJob warned =
                TestJob.of(2).component(() -> new Idle(context -> context.log().warn("mind the gap")));
        assertThatThrownBy(() -> warned.run(_ -> {})).hasMessageContaining("mind the gap");
        assertThat(warned.expectWarning("gap").run(_ -> {}).reports()).hasSize(1);
        assertThatThrownBy(() -> TestJob.of(1).expectWarning("gap").run(_ -> {}))
                .hasMessageContaining("no warning contained \"gap\"");
    }

    public void findsLeaks() throws Exception {
        Queue<AutoCloseable> leaked = new ConcurrentLinkedQueue<>();
        Outcome outcome = TestJob.of(1).attempt(_ -> {
            Semaphore done = new Semaphore(0);
            Thread.ofPlatform().name("lingerer").start(done::acquireUninterruptibly);
            leaked.addAll(List.of(done::release, SharedMemory.create(4096), SocketChannel.open()));
        });
        for (AutoCloseable leak : leaked) {
            leak.close();
        }
        assertThat(outcome.leaks()).hasSize(4);
        assertThat(outcome.failure().orElseThrow())
                .hasMessageContainingAll("thread \"lingerer\"", "a mapping of /memfd", ", /memfd", "socket:");
    }

    public void refusesImpossibleJobs() {
        assertThatThrownBy(() -> TestJob.of(0)).hasMessageContaining("from 1 to 4096 PEs");
        assertThatThrownBy(() -> TestJob.of(4097)).hasMessageContaining("from 1 to 4096 PEs");
        assertThatThrownBy(() -> TestJob.of(2).hosts(3)).hasMessageContaining("from 1 to 2 hosts");
        assertThatThrownBy(() -> TestJob.of(2).timeout(Duration.ZERO)).hasMessageContaining("positive");
        assertThatThrownBy(() -> TestJob.of(2).set(2, "btl", "sm")).isInstanceOf(IndexOutOfBoundsException.class);
    }

    /** A component that does nothing but what it is told to do in init. */
    private record Idle(Consumer<InitContext<Subgrouper>> inInit) implements Component<Subgrouper> {
        @Override
        public Framework<Subgrouper> framework() {
            return Subgrouper.FRAMEWORK;
        }

        @Override
        public String name() {
            return "idle";
        }

        @Override
        public int defaultPriority() {
            return 1;
        }

        @Override
        public Subgrouper init(InitContext<Subgrouper> context) {
            inInit.accept(context);
            return _ -> List.of();
        }
    }
}
