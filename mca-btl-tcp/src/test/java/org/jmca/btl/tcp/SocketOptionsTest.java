package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jmca.spi.job.NativeFunction;
import org.testng.annotations.Test;

/** What the kernel says of the sockets that two connected PEs have opened. */
@Test(timeOut = 60_000)
public class SocketOptionsTest {
    private static final int SOL_SOCKET = 1;
    private static final int IPPROTO_TCP = 6;
    private static final int SO_KEEPALIVE = 9;
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_KEEPCNT = 6;
    private static final int TCP_CONGESTION = 13;
    private static final int LONGEST_OPTION = 16;

    public void theKernelGivesUpOnEitherEndOfASilentConnectionAfterTheLinkTimeout() throws IOException {
        assertThat(ofBothEnds(SocketOptionsTest::secondsOfPatience, "")).containsExactly(30, 30);
        assertThat(ofBothEnds(SocketOptionsTest::secondsOfPatience, "link_timeout=3s"))
                .containsExactly(3, 3);
        assertThat(ofBothEnds(SocketOptionsTest::secondsOfPatience, "link_timeout=1h"))
                .containsExactly(3600, 3600);
    }

    public void bothEndsHaveTheCongestionControlThatIsSet() throws IOException {
        for (String allowed : sysctl("tcp_allowed_congestion_control").split(" ", -1)) {
            assertThat(ofBothEnds(SocketOptionsTest::algorithm, "congestion_control=" + allowed))
                    .containsExactly(allowed, allowed);
        }
        String system = sysctl("tcp_congestion_control");
        for (String settings : List.of("", "congestion_control=system", "congestion_control=auto")) {
            assertThat(ofBothEnds(SocketOptionsTest::algorithm, settings)).containsExactly(system, system);
        }
    }

    public void closingLeavesNoDescriptorOpen() throws IOException {
        Pes.connected().close();
        Map<String, Integer> earlier = descriptors("socket:", "anon_inode:");
        Pes.connected().close();
        assertThat(earlier).containsAllEntriesOf(descriptors("socket:", "anon_inode:"));
    }

    private static String sysctl(String name) throws IOException {
        return Files.readAllLines(Path.of("/proc/sys/net/ipv4", name)).getFirst();
    }

    /** Of the sockets that a job opens, only the ends of its connections have keepalives. */
    private static <T> List<T> ofBothEnds(Function<Integer, T> query, String settings) throws IOException {
        Set<String> earlier = descriptors("socket:").keySet();
        try (Pes _ = Pes.connected(settings)) {
            Map<String, Integer> opened = descriptors("socket:");
            opened.keySet().removeAll(earlier);
            return opened.values().stream()
                    .filter(socket -> number(socket, SOL_SOCKET, SO_KEEPALIVE) != 0)
                    .map(query)
                    .toList();
        }
    }

    /** This process's descriptors of some kinds, by name and number: a socket's name is not used again. */
    private static Map<String, Integer> descriptors(String... kinds) throws IOException {
        Map<String, Integer> sockets = new HashMap<>();
        for (File link : new File("/proc/self/fd").listFiles()) {
            try {
                Path target = Files.readSymbolicLink(link.toPath());
                if (Arrays.stream(kinds).anyMatch(target.toString()::startsWith)) {
                    sockets.put(target + " " + link.getName(), Integer.valueOf(link.getName()));
                }
            } catch (NoSuchFileException closed) {
                // The listing had a descriptor of its own.
            }
        }
        return sockets;
    }

    private static int secondsOfPatience(int socket) {
        return number(socket, IPPROTO_TCP, TCP_KEEPIDLE)
                + number(socket, IPPROTO_TCP, TCP_KEEPCNT) * number(socket, IPPROTO_TCP, TCP_KEEPINTVL);
    }

    private static String algorithm(int socket) {
        return option(socket, IPPROTO_TCP, TCP_CONGESTION).getString(0);
    }

    private static int number(int socket, int level, int name) {
        return option(socket, level, name).get(JAVA_INT, 0);
    }

    private static MemorySegment option(int socket, int level, int name) {
        MemorySegment answer = Arena.ofAuto().allocate(LONGEST_OPTION + Integer.BYTES, Integer.BYTES);
        answer.set(JAVA_INT, LONGEST_OPTION, LONGEST_OPTION);
        long value = answer.address();
        long result = NativeFunction.ofInt("getsockopt").call(socket, level, name, value, value + LONGEST_OPTION);
        assertThat(result).as("getsockopt").isZero();
        return answer;
    }
}
