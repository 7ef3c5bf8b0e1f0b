package org.jmca.pmi.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.pmi.tcp.Pes.LONG;
import static org.jmca.pmi.tcp.Pes.SECRET;
import static org.jmca.pmi.tcp.Pes.fence;
import static org.jmca.pmi.tcp.Pes.refusal;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jmca.spi.pmi.JoinRequest.Address;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pmi.PeerLost;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

@Test(timeOut = 120_000)
public class FixedAddressTest {
    private static final Duration BRIEF = Duration.ofMillis(100);

    private Pes pes;

    @BeforeMethod
    void findPort() throws IOException {
        pes = new Pes();
    }

    @AfterMethod
    void closeAll() {
        pes.close();
    }

    private Socket stranger() throws IOException {
        return new Socket(pes.address.getAddress(), pes.address.getPort());
    }

    private static void fenceAll(List<TcpLauncher> all) {
        all.stream().map(Pes::fence).toList().forEach(CompletableFuture::join);
    }

    public void peZeroMayComeLastAndValuesOutliveIt() throws Exception {
        var byName = new Address(InetSocketAddress.createUnresolved("localhost", pes.address.getPort()), SECRET);
        var second = pes.join(1, 3, byName, LONG);
        pes.awaitLog("PE 1 is waiting for PE 0");
        var third = pes.join(2, 3);
        List<TcpLauncher> all = List.of(pes.join(0, 3).join(), second.join(), third.join());
        all.get(2).put("address", "two");
        all.get(2).putForFirstPe("card", "mine");
        fenceAll(all);
        assertThat(all.get(0).get(2, "card")).isEqualTo("mine");
        assertThat(all).allMatch(Launcher::singleMachine);

        all.get(0).close();
        assertThat(all.get(1).get(2, "address")).isEqualTo("two");
        assertThatThrownBy(() -> all.get(1).get(2, "card")).hasMessageContaining("has not published");
        assertThat(refusal(fence(all.get(1)))).hasMessage("PE 0 failed: it left during start-up");
    }

    public void holds1024Pes() {
        int size = 1024;
        var joining =
                IntStream.range(0, size).mapToObj(pe -> pes.join(pe, size)).toList();
        List<TcpLauncher> all = joining.stream().map(CompletableFuture::join).toList();
        for (TcpLauncher pe : all) {
            pe.putForFirstPe("card-" + pe.myPe(), "of-" + pe.myPe());
        }
        all.getLast().put("last", "x".repeat(Launcher.MAX_VALUE));
        fenceAll(all);
        for (TcpLauncher pe : all) {
            assertThat(all.getFirst().get(pe.myPe(), "card-" + pe.myPe())).isEqualTo("of-" + pe.myPe());
            assertThat(pe.get(size - 1, "last")).hasSize(Launcher.MAX_VALUE);
        }
    }

    public void aTimeoutNamesThoseThatNeverCameOnEveryPe() throws Exception {
        var first = pes.join(0, 9);
        var patient = pes.join(3, 9);
        pes.awaitLog("PE 3 has reached PE 0");
        var impatient = pes.join(8, 9, Duration.ofSeconds(1));
        for (var pe : List.of(impatient, first, patient)) {
            assertThat(refusal(pe)).hasMessage("start-up timed out after 1 s: PEs 1, 2, 4-7 never came");
        }
    }

    public void aTimeoutWithoutPeZeroSaysWhatWasTried() {
        assertThat(refusal(pes.join(1, 2, BRIEF)))
                .hasMessageContainingAll("timed out after 100 ms", "PE 0 never came", ":" + pes.address.getPort());
    }

    public void aTimeoutInAFenceNamesThoseThatStalled() {
        var stalled = pes.join(1, 2);
        TcpLauncher first = pes.join(0, 2, Duration.ofSeconds(1)).join();
        assertThat(refusal(fence(first))).hasMessageContaining("PE 1 came, but did not finish starting");
        assertThat(refusal(fence(stalled.join()))).hasMessageContaining("timed out");
    }

    public void twoPesWithOneNumberFailAll() {
        for (var pe : List.of(pes.join(0, 3), pes.join(1, 3), pes.join(1, 3))) {
            assertThat(refusal(pe)).hasMessageContaining("two processes have joined as PE 1");
        }
    }

    public void twoPeZerosFailBoth() throws Exception {
        var first = pes.join(0, 2);
        pes.awaitLog("listening");
        for (var pe : List.of(pes.join(0, 2), first)) {
            assertThat(refusal(pe)).hasMessageContaining("two processes have joined as PE 0");
        }
    }

    public void aLatecomerWithATakenNumberDoesNotDisturbTheJob() {
        var second = pes.join(1, 2);
        List<TcpLauncher> all = List.of(pes.join(0, 2).join(), second.join());
        assertThat(refusal(pes.join(1, 2))).hasMessageContaining("two processes have joined as PE 1");
        fenceAll(all);
    }

    public void aPeThatIsEarlyForTheNextJobWaitsForIt() throws Exception {
        var second = pes.join(1, 2);
        TcpLauncher first = pes.join(0, 2).join();
        second.join().close();
        var early = pes.join(1, 3);
        pes.awaitLog("a job is running there");
        var alsoEarly = pes.join(2, 3);
        first.close();
        fenceAll(List.of(pes.join(0, 3).join(), early.join(), alsoEarly.join()));
    }

    public void differentSizesFailAll() {
        for (var pe : List.of(pes.join(0, 2), pes.join(2, 3))) {
            assertThat(refusal(pe)).hasMessageContaining("size: PE 0 says 2 and PE 2 says 3");
        }
    }

    public void aWrongSecretFailsOnlyItsHolder() {
        var first = pes.join(0, 2);
        assertThat(refusal(pes.join(1, 2, new Address(pes.address, SECRET + "r"), LONG)))
                .hasMessageStartingWith("wrong secret");
        assertThatThrownBy(() -> new Address(pes.address, null)).hasMessageStartingWith("the secret is null");
        fenceAll(List.of(pes.join(1, 2).join(), first.join()));
    }

    public void aPortThatAnotherProgramHasIsAnError() throws Exception {
        try (var other = new ServerSocket(pes.address.getPort(), 1, pes.address.getAddress())) {
            var first = pes.join(0, 2);
            try (Socket caller = other.accept()) {
                caller.getOutputStream().write("220 ready\r\n".getBytes(ISO_8859_1));
                assertThat(refusal(first)).hasMessageContainingAll("PE 0 cannot listen on", "free port");
            }
        }
    }

    public void aDeathWhileOthersAreAwaitedIsNoticedOnBothSides() throws Exception {
        var first = pes.join(0, 4);
        var bystander = pes.join(1, 4);
        pes.awaitLog("PE 1 has reached PE 0");
        try (Relay relay = new Relay(pes.address)) {
            var cutOff = pes.join(2, 4, new Address(relay.address(), SECRET), LONG);
            pes.awaitLog("PE 2 has reached PE 0");
            relay.cut();
            for (var pe : List.of(first, bystander)) {
                assertThat(refusal(pe)).hasMessageStartingWith("PE 2 failed: it ended without closing");
                assertThat(((PeerLost) refusal(pe).getCause()).pe()).isEqualTo(2);
            }
            assertThat(refusal(cutOff)).hasMessageStartingWith("PE 0 failed");
        }
    }

    public void nothingCrossesInClearAndARecordingOpensNothing() throws Exception {
        var first = pes.join(0, 2);
        pes.awaitLog("listening");
        byte[] recording;
        try (Relay relay = new Relay(pes.address)) {
            var all = List.of(
                    pes.join(1, 2, new Address(relay.address(), SECRET), LONG).join(), first.join());
            all.forEach(pe -> pe.put("key-" + pe.myPe(), "the-jobs-own-secret"));
            fenceAll(all);
            recording = relay.toCoordinator.toByteArray();
            assertThat(relay.toCaller.toString(ISO_8859_1) + new String(recording, ISO_8859_1))
                    .contains("JMCA")
                    .doesNotContain(SECRET, "the-jobs-own-secret");
            all.forEach(TcpLauncher::close);
        }

        var next = pes.join(0, 2);
        pes.awaitLog("listening");
        try (Socket replay = stranger()) {
            replay.getOutputStream()
                    .write(
                            recording,
                            0,
                            Integer.BYTES + ByteBuffer.wrap(recording).getInt());
            assertThat(replay.getInputStream().readAllBytes()).endsWith(Secret.WRONG_SECRET);
        }
        fenceAll(List.of(pes.join(1, 2).join(), next.join()));
    }

    public void strangersChangeNothingAndStallNobody() throws Exception {
        var first = pes.join(0, 2);
        pes.awaitLog("listening");
        List<byte[]> sayings = List.of(
                new byte[0],
                new byte[] {0, 0},
                new byte[] {0, 0, 0, 60, 1},
                new byte[] {0, 0, 0, 1, 1},
                new byte[] {-1, -1, -1, -1},
                ByteBuffer.allocate(40).putInt(36).array(),
                "GET / HTTP/1.1\r\n\r\n".getBytes(ISO_8859_1));
        List<Socket> strangers = new ArrayList<>();
        try {
            for (int i = 0; i < 50 * sayings.size(); i++) {
                strangers.add(stranger());
                strangers.getLast().getOutputStream().write(sayings.get(i % sayings.size()));
            }
            stranger().close();
            fenceAll(List.of(pes.join(1, 2).join(), first.join()));
            // The silent ones are more than PE 0 keeps, so it has hung up on the oldest.
            strangers.getFirst().setSoTimeout(10_000);
            assertThat(strangers.getFirst().getInputStream().readAllBytes()).hasSize(12 + Secret.NONCE);
        } finally {
            strangers.forEach(EventLoop::closeQuietly);
        }
    }
}
