package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.component.Declined;
import org.jmca.fixtures.DescriptorLimit;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.SlowLauncher;
import org.testng.annotations.Test;

/** What can stand in the way of a pair's first connection. */
@Test(timeOut = 60_000)
public class FirstConnectionTest {
    public void pollsGoOnWhileTheLauncherIsAskedForAnAddress() {
        FakeJob job = FakeJob.onOneHost(3);
        var launcher = new SlowLauncher(job);
        job.pe(0).provide(launcher);
        try (Pes pes = new Pes(job)) {
            pes.get(0).send(1, 7);
            pes.get(2).send(0, 8);
            pes.pollUntil(pes.get(2).transport()::drained);
            assertThat(pes.get(1).received()).isEmpty();
            launcher.answer();
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(pes.get(1).received()).containsExactly(7L);
        }
    }

    public void anAddressThatMayRecoverIsTriedAgainButARefusalEndsTheTrying() throws IOException {
        try (Pes pes = new Pes(2, "link_timeout=1h")) {
            Pe caller = pes.get(0);
            try (ServerSocketChannel port = ServerSocketChannel.open()) {
                InetAddress loopback = InetAddress.getLoopbackAddress();
                port.bind(new InetSocketAddress(loopback, 0)).configureBlocking(false);
                pes.get(1)
                        .advertise(
                                List.of(new PeerAddress(loopback, port.socket().getLocalPort(), false)));
                caller.send(1, 0);
                Pes.pollUntil(() -> hangsUp(port), caller);
                Pes.pollUntil(() -> hangsUp(port), caller);
                assertThat(caller.failures()).isEmpty();
            }
            Pes.pollUntil(() -> !caller.failures().isEmpty(), caller);
            assertThat(caller.failures()).singleElement().asString().contains("PE 1 failed", "Connection refused");
        }
    }

    private static boolean hangsUp(ServerSocketChannel port) {
        try (SocketChannel call = port.accept()) {
            return call != null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void eachStepThatRunsOutOfDescriptorsNamesTheLimit() throws ClassNotFoundException {
        Pes.connected().close();
        Class.forName(Declined.class.getName());
        try (Pes pes = new Pes(3);
                FakeJob late = FakeJob.onOneHost(2)) {
            pes.get(1).send(2, 0);
            pes.get(1).fake().flush();
            pes.get(0).send(1, 0);
            DescriptorLimit.withNoneLeft(() -> {
                pes.job.pollUntil(() -> !pes.get(0).failures().isEmpty(), pes.job.pe(0));
                pes.job.pollUntil(() -> !pes.get(2).failures().isEmpty(), pes.job.pe(2));
            });
            assertThat(pes.get(0).failures().getFirst()).contains("cannot open a TCP connection to PE 1", "ulimit -n");
            assertThat(pes.get(2).failures()).singleElement().asString().contains("cannot accept", "ulimit -n");
            assertThat(pes.get(2).fake().poll()).isZero();
            assertThatThrownBy(() -> DescriptorLimit.withNoneLeft(() -> late.start(TcpComponent::new)))
                    .cause()
                    .hasMessageContainingAll("cannot watch sockets", "ulimit -n");
        }
    }

    public void theLastFreeDescriptorIsEnoughToAcceptAPeer() {
        Pes.connected().close();
        try (Pes pes = new Pes(2)) {
            pes.get(0).send(1, 7);
            pes.get(0).fake().flush();
            DescriptorLimit.withOneLeft(() -> pes.pollUntil(pes.get(0).transport()::drained));
            assertThat(pes.get(1).received()).containsExactly(7L);
            assertThat(pes.failures()).isEmpty();
        }
    }
}
