package org.jmca.joining;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.joining.Embedded.SECRET;
import static org.jmca.joining.Embedded.SHARED_MEMORY;
import static org.jmca.joining.Embedded.TCP;
import static org.jmca.joining.Embedded.at;
import static org.jmca.joining.Embedded.call;
import static org.jmca.joining.Embedded.onThreads;
import static org.jmca.joining.Embedded.through;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import org.jmca.fixtures.Ports;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Rendezvous;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Task;
import org.jmca.stack.Launch;
import org.testng.annotations.Test;

@Test(timeOut = 90_000)
public class RendezvousTest {
    private static final Task<Long> SUM = shmem -> shmem.world().allReduce(shmem.myPe() + 1L, Op.SUM);

    private static Config with(String setting) {
        return ConfigFactory.parseString("mca." + setting).withFallback(SHARED_MEMORY);
    }

    private static void assertAllThrew(List<Object> outcomes, Class<?> type, String message) {
        assertThat(outcomes)
                .allSatisfy(outcome ->
                        assertThat((Throwable) outcome).isInstanceOf(type).hasMessageContaining(message));
    }

    public void jobsRunAtOnceInOneJvm() {
        CyclicBarrier allInside = new CyclicBarrier(5);
        Task<Long> task = shmem -> {
            allInside.await();
            return SUM.call(shmem);
        };
        assertThat(onThreads(
                        2,
                        job -> job == 0
                                ? call(at(Ports.reserve(), 2), SHARED_MEMORY, task)
                                : call(through(3), TCP, task)))
                .containsExactly(List.of(3L, 3L), List.of(6L, 6L, 6L));
    }

    public void aTasksExceptionFailsItsJobAndNotTheNext() {
        List<Rendezvous> pes = at(Ports.reserve(), 2);
        for (Exception thrown : List.of(new IllegalStateException("out of luck"), new IOException("out of luck"))) {
            List<Object> outcomes = call(pes, thrown instanceof IOException ? TCP : SHARED_MEMORY, shmem -> {
                shmem.barrier();
                if (shmem.myPe() == 1) {
                    throw thrown;
                }
                return SUM.call(shmem);
            });
            assertAllThrew(outcomes.subList(0, 1), PeerFailedException.class, "PE 1 failed: it threw " + thrown);
            if (thrown instanceof RuntimeException) {
                assertThat(outcomes.get(1)).isSameAs(thrown);
            } else {
                assertThat((Throwable) outcomes.get(1))
                        .isExactlyInstanceOf(ShmemException.class)
                        .cause()
                        .isSameAs(thrown);
            }
        }
        assertThat(call(pes, SHARED_MEMORY, SUM)).containsExactly(3L, 3L);
    }

    public void aFailureThatTheTaskSwallowsIsStillThrown() {
        List<Object> outcomes = call(through(2), SHARED_MEMORY, shmem -> {
            if (shmem.myPe() == 0) {
                shmem.abort(new IllegalStateException("cancelled"));
            }
            assertThatThrownBy(shmem::barrier).isInstanceOf(ShmemException.class);
            return "a result";
        });
        assertAllThrew(outcomes, ShmemException.class, "cancelled");
    }

    public void exitEndsTheJobAndNoJvm() {
        for (int status : new int[] {0, 3}) {
            List<Object> outcomes = call(through(3), status == 0 ? TCP : SHARED_MEMORY, shmem -> {
                if (shmem.myPe() == 1) {
                    shmem.exit(status);
                }
                return SUM.call(shmem);
            });
            assertAllThrew(outcomes, ShmemException.class, "PE 1 ended the job with exit(" + status + ")");
        }
    }

    public void anInterruptEndsJoiningAndKeepsItsFlag() {
        Thread joining = Thread.currentThread();
        Thread.ofPlatform().daemon().start(() -> {
            while (joining.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
            joining.interrupt();
        });
        assertThatThrownBy(() -> Shmem.init(at(Ports.reserve(), 2).getFirst()))
                .isInstanceOf(ShmemException.class)
                .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
    }

    public void theTimeoutComesFromTheRendezvousOrElseTheSettings() {
        Rendezvous lonely = Rendezvous.at(Ports.reserve(), 0, 3, SECRET);
        Config config = with("pmi.tcp.timeout = 30ms");
        assertThatThrownBy(() -> Shmem.init(lonely, config))
                .isInstanceOf(ShmemException.class)
                .hasMessage("start-up timed out after 30 ms: PEs 1, 2 never came");
        assertThatThrownBy(() -> Shmem.init(lonely.timeout(Duration.ofMillis(20)), config))
                .hasMessageContaining("after 20 ms");
    }

    public void onePesBadSettingStopsAll() {
        List<Rendezvous> pes = through(2);
        List<Object> outcomes = onThreads(
                2, pe -> Shmem.call(pes.get(pe), pe == 0 ? SHARED_MEMORY : with("memheap.max_size = lots"), SUM));
        assertAllThrew(outcomes, ShmemException.class, "on PE 1: bad value \"lots\"");
    }

    public void throughListensWhereTcpWould() {
        int port = Ports.reserve().getPort();
        Rendezvous alone = Rendezvous.through(0, 1, mine -> {
            assertThat(mine).contains(" 127.0.0.1 " + port);
            return List.of(mine);
        });
        assertThat(Shmem.call(alone, with("btl.tcp.port_range = " + port), SUM)).isEqualTo(1);
        List<Object> outcomes = call(through(2), with("btl.tcp.if_include = none0"), SUM);
        assertAllThrew(outcomes, ShmemException.class, "PE 0 cannot listen: btl_tcp_if_include leaves no address");
    }

    public void anUnchangedProgramJoinsFromSettingsAlone() {
        String address = "127.0.0.1:" + Ports.reserve().getPort();
        List<Object> seen = new CopyOnWriteArrayList<>();
        onThreads(2, pe -> {
            var variables = Map.of(
                    "MCA_pmi_tcp_address", address, "MCA_pmi_tcp_secret", SECRET, "RANK", "" + pe, "WORLD_SIZE", "2");
            new Launch(variables, Map.of(), List.of(), status -> seen.add("exit " + status)).run(() -> {
                Shmem.run(shmem -> seen.add(SUM.call(shmem)));
                seen.add(Shmem.call(SUM));
            });
            return pe;
        });
        assertThat(seen).containsExactly(3L, 3L, 3L, 3L);
    }

    public void withoutARendezvousACallIsAJobOfOne() {
        assertThat(Shmem.call(SUM)).isEqualTo(1);
        assertThat(Shmem.<Object>call(TCP, _ -> null)).isNull();
    }

    public void mistakesAreRefusedAtOnceAndTheSecretIsNeverShown() {
        InetSocketAddress address = Ports.reserve();
        Rendezvous good = Rendezvous.at(address, 1, 2, SECRET);
        assertThat(good).hasToString("PE 1 of 2 through " + address.getHostString() + ":" + address.getPort());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rendezvous.at(address, 0, 2, "hunter2"))
                .withMessageNotContaining("hunter2");
        assertThatIllegalArgumentException().isThrownBy(() -> Rendezvous.at(address, 2, 2, SECRET));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rendezvous.at(new InetSocketAddress(address.getAddress(), 0), 0, 2, SECRET));
        assertThatIllegalArgumentException().isThrownBy(() -> Rendezvous.through(0, 0, List::of));
        assertThatIllegalArgumentException().isThrownBy(() -> good.timeout(Duration.ZERO));
    }
}
