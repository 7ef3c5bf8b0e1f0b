package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.connect.Handshake;
import org.jmca.btl.tcp.frame.Frame;
import org.testng.annotations.Test;

/** Callers and listeners that are not who they should be. */
@Test(timeOut = 60_000)
public class StrangerTest {
    private static SocketChannel call(Pe pe) throws IOException {
        PeerAddress address = pe.addresses().getFirst();
        SocketChannel socket = SocketChannel.open(new InetSocketAddress(address.ip(), address.port()));
        socket.configureBlocking(false);
        return socket;
    }

    private static byte[] read(SocketChannel socket, int length, Pe other) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        Pes.pollUntil(() -> hasEnded(socket, bytes) || !bytes.hasRemaining(), other);
        assertThat(bytes.hasRemaining()).isFalse();
        return bytes.array();
    }

    private static boolean hasEnded(SocketChannel socket, ByteBuffer into) {
        try {
            return socket.read(into) < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    private static boolean hasEnded(SocketChannel socket) {
        return hasEnded(socket, ByteBuffer.allocate(1024));
    }

    private static byte[] frame(int length) {
        return ByteBuffer.allocate(Frame.HEADER)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(Frame.LENGTH, length)
                .array();
    }

    private static void assertStillWorks(Pes pes) {
        pes.get(0).send(1, 42);
        pes.pollUntil(pes.get(0).transport()::drained);
        assertThat(pes.get(1).received()).containsExactly(42L);
        assertThat(pes.failures()).isEmpty();
    }

    public void noiseWrongSecretsReplaysAndCorruptHellosAreDropped() throws IOException {
        var random = new Random(1);
        try (Pes pes = new Pes(2);
                Pes otherJob = new Pes(3)) {
            var insider = new Handshake(pes.get(0).fake());
            byte[] earlierGreeting = new Handshake(pes.get(1).fake()).greeting();
            for (int round = 0; round < 200; round++) {
                try (SocketChannel stranger = call(pes.get(1))) {
                    byte[] greeting = read(stranger, Handshake.GREETING, pes.get(1));
                    byte[] hello = insider.hello(1, greeting);
                    switch (round % 6) {
                        case 0 -> random.nextBytes(hello);
                        case 1 -> hello = new Handshake(otherJob.get(0).fake()).hello(1, greeting);
                        case 2 -> hello = insider.hello(1, earlierGreeting);
                        case 3 -> hello = insider.hello(0, greeting);
                        case 4 -> hello[random.nextInt(hello.length)] ^= (byte) (1 << random.nextInt(8));
                        default -> hello = Arrays.copyOf(hello, random.nextInt(hello.length - 8));
                    }
                    byte[] frame = frame(round % 4 == 0 ? Integer.MAX_VALUE : 0);
                    stranger.write(new ByteBuffer[] {ByteBuffer.wrap(hello), ByteBuffer.wrap(frame)});
                    stranger.shutdownOutput();
                    Pes.pollUntil(() -> hasEnded(stranger), pes.get(1));
                    earlierGreeting = greeting;
                }
            }
            assertStillWorks(pes);
        }
    }

    public void silentCallersAreLimitedInNumberAndTime() throws IOException {
        List<SocketChannel> crowd = new ArrayList<>();
        try (Pes pes = new Pes(2, "link_timeout=3s")) {
            for (int i = 0; i < 400; i++) {
                crowd.add(call(pes.get(1)));
                read(crowd.getLast(), Handshake.GREETING, pes.get(1));
            }
            assertStillWorks(pes);
            assertThat(crowd.stream().filter(socket -> !hasEnded(socket)).count())
                    .isBetween(1L, 130L);
            pes.pollUntil(() -> hasEnded(crowd.getLast()));
        } finally {
            for (SocketChannel socket : crowd) {
                socket.close();
            }
        }
    }

    public void aPeerThatIsCrowdedOutCallsAgain() throws IOException {
        List<SocketChannel> crowd = new ArrayList<>();
        try (Pes pes = new Pes(2)) {
            pes.get(0).to(1).watch();
            for (int i = 0; i < 140; i++) {
                crowd.add(call(pes.get(1)));
                read(crowd.getLast(), Handshake.GREETING, pes.get(1));
            }
            assertStillWorks(pes);
        } finally {
            for (SocketChannel socket : crowd) {
                socket.close();
            }
        }
    }

    public void aPeerThatSendsAHugeLengthIsReportedAfterItsGoodFrames() throws IOException {
        try (Pes pes = new Pes(2);
                SocketChannel peer = call(pes.get(1))) {
            Pe listener = pes.get(1);
            byte[] greeting = read(peer, Handshake.GREETING, listener);
            for (byte[] bytes :
                    List.of(new Handshake(pes.get(0).fake()).hello(1, greeting), frame(0), frame(1 << 30))) {
                peer.write(ByteBuffer.wrap(bytes));
            }
            Pes.pollUntil(() -> !listener.failures().isEmpty(), listener);
            assertThat(listener.received()).hasSize(1);
            assertThat(listener.failures()).singleElement().asString().contains("PE 0", "corrupt", "1073741824");
        }
    }

    public void aListenerThatReplaysAGreetingGetsNoMessage() throws IOException {
        try (Pes pes = new Pes(2);
                ServerSocketChannel port = ServerSocketChannel.open()) {
            Pe caller = pes.get(0);
            port.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            var address = new PeerAddress(
                    InetAddress.getLoopbackAddress(), port.socket().getLocalPort(), false);
            pes.get(1).advertise(List.of(address));
            caller.send(1, 0);
            caller.transport().flush();
            try (SocketChannel impostor = port.accept()) {
                impostor.configureBlocking(false);
                impostor.write(ByteBuffer.wrap(new Handshake(pes.get(1).fake()).greeting()));
                byte[] hello = read(impostor, Handshake.HELLO, caller);
                impostor.write(ByteBuffer.wrap(hello, Handshake.HELLO - Handshake.VERDICT, Handshake.VERDICT));

                ByteBuffer more = ByteBuffer.allocate(1024);
                Pes.pollUntil(
                        () -> hasEnded(impostor, more) && !caller.failures().isEmpty(), caller);
                assertThat(more.position()).isZero();
                assertThat(caller.failures()).singleElement().asString().contains("does not know the job's secret");
            }
        }
    }
}
