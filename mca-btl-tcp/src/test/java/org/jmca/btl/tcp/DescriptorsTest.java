package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import jdk.net.ExtendedSocketOptions;
import org.testng.annotations.Test;

/** What is done to a socket past NIO. */
@Test(timeOut = 60_000)
public class DescriptorsTest {
    private static final int TCP_CONGESTION = 13;

    private final Descriptors descriptors = new Descriptors();

    public void eachSocketIsFoundAndKeepsItsOptions() throws IOException {
        List<SocketChannel> sockets = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            sockets.add(SocketChannel.open().setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77));
        }
        Collections.shuffle(sockets, new Random(1));
        for (SocketChannel socket : sockets) {
            Path link = Path.of("/proc/self/fd/" + descriptors.of(socket));
            assertThat(socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)).isEqualTo(77);
            assertThat(Files.readSymbolicLink(link).toString()).startsWith("socket:");
            socket.close();
            assertThat(Files.isSymbolicLink(link)).isFalse();
        }
    }

    public void congestionControlIsAsSetAndByDefaultNeverBbr() throws IOException {
        String system = Files.readAllLines(Path.of("/proc/sys/net/ipv4/tcp_congestion_control"))
                .getFirst();
        assertThat(algorithmWith("reno")).isEqualTo("reno");
        assertThat(algorithmWith("System")).isEqualTo(system);
        assertThat(algorithmWith("auto")).isEqualTo(system.startsWith("bbr") ? "reno" : system);
    }

    public void anUnknownCongestionControlIsRefusedWithTheRemedy() {
        try (var pe = new Pe(0, 2, "congestion_control", "rino")) {
            assertThat(pe.selector.problems())
                    .singleElement()
                    .asString()
                    .contains("btl_tcp_congestion_control", "rino", "tcp_allowed_congestion_control");
        }
    }

    private String algorithmWith(String setting) throws IOException {
        try (SocketChannel socket = SocketChannel.open()) {
            new Congestion(Congestion.parse(setting), descriptors).apply(socket);
            Block answer = Block.allocate(24);
            answer.words().putInt(16, 16);
            long name = answer.address();
            Syscall.GETSOCKOPT.call(
                    Syscall.newState(), descriptors.of(socket), Syscall.IPPROTO_TCP, TCP_CONGESTION, name, name + 16);
            return answer.memory().getString(0);
        }
    }
}
