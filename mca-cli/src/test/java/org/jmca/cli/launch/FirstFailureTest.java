package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.ChildProcess;
import org.testng.annotations.Test;

/** Which failure counts when several have happened before the launcher looks. */
public class FirstFailureTest {
    private static final int N_PES = 8;

    @Test(timeOut = 60_000)
    public void theLinkThatEndedFirstIsBlamed() throws IOException {
        ChildProcess any = ChildProcess.start(List.of("true"), Map.of());
        any.awaitExit();
        Path folder = Files.createTempDirectory("mca-test");
        try {
            for (int first = 0; first < N_PES; first++) {
                assertThat(blamedWhenAllEndFrom(first, any, folder.resolve("pmi")))
                        .isEqualTo(first);
            }
        } finally {
            Files.delete(folder);
        }
    }

    private static int blamedWhenAllEndFrom(int first, ChildProcess process, Path socket) throws IOException {
        FailureLog failures = new FailureLog(_ -> {});
        List<PeProcess> pes = new ArrayList<>();
        List<SocketChannel> links = new ArrayList<>();
        try (PmiServer server = new PmiServer(pes, N_PES, failures)) {
            server.listen(socket);
            for (int number = 0; number < N_PES; number++) {
                pes.add(new PeProcess(number, process));
                links.add(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
                links.getLast().write(ByteBuffer.wrap(("cmd=join pe=" + number + "\n").getBytes(US_ASCII)));
                while (!pes.getLast().joined) {
                    server.poll(10);
                }
            }
            server.poll(0);
            for (int i = 0; i < N_PES; i++) {
                links.get((first + i) % N_PES).close();
            }
            server.poll(0);
            return pes.indexOf(failures.firstFailure());
        } finally {
            Files.delete(socket);
        }
    }
}
