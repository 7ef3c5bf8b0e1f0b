package org.jmca.core.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** A PE's requests, with the test in the launcher's place. */
@Test(timeOut = 30_000)
public class WireLauncherTest {
    private static final String NAME_REPLY = "cmd=my_kvsname kvsname=job";

    private WireConnection link;
    private SocketChannel server;
    private BufferedReader requests;
    private WireLauncher launcher;

    @BeforeMethod(timeOut = 30_000)
    public void join() throws IOException {
        Path socket = Files.createTempDirectory("jmca-wire").resolve("socket");
        try (var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            link = WireConnection.connect(socket.toString());
            server = listener.accept();
        }
        Files.delete(socket);
        Files.delete(socket.getParent());
        requests = new BufferedReader(Channels.newReader(server, ISO_8859_1));
        var joining = CompletableFuture.supplyAsync(() -> new WireLauncher(link, 0, 2));
        answer("cmd=init", "cmd=response_to_init rc=0");
        answer("cmd=get_my_kvsname", NAME_REPLY);
        launcher = joining.join();
    }

    @AfterMethod
    public void close() throws IOException {
        server.close();
        link.close();
    }

    public void anAbortFollowsARoundTripInWhichTheLauncherCanReadTheLastOutput() throws IOException {
        var aborting = CompletableFuture.runAsync(() -> launcher.abort(3));
        answer("cmd=get_my_kvsname", NAME_REPLY);
        assertThat(requests.readLine()).isEqualTo("cmd=abort exitcode=3");
        aborting.join();
    }

    public void anAbortFollowsEvenTheReplyToACallThatWasCutShort() throws IOException {
        var aborting = CompletableFuture.runAsync(() -> launcher.abort(3));
        answer("cmd=get_my_kvsname", "cmd=get_result rc=0 value=stale");
        assertThat(requests.readLine()).isEqualTo("cmd=abort exitcode=3");
        aborting.join();
    }

    public void anAbortDoesNotWaitForAnotherThreadsFence() throws IOException {
        var fencing = CompletableFuture.runAsync(launcher::fence);
        assertThat(requests.readLine()).isEqualTo("cmd=barrier_in");
        launcher.abort(3);
        answer("cmd=abort exitcode=3", "cmd=barrier_out");
        fencing.join();
    }

    private void answer(String request, String reply) throws IOException {
        assertThat(requests.readLine()).startsWith(request);
        server.write(ISO_8859_1.encode(reply + "\n"));
    }
}
