package org.jmca.transports;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.jmca.cli.Jobs;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Real jobs on loopback. */
@Test(timeOut = 120_000)
public class TcpIT {
    /** Its log joins its standard output, so that the test can learn the ports while the job runs. */
    private static Jobs job(Gate gate, String options) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" 2>&1", "sh", Jobs.script(), "run"));
        words.addAll(List.of(("--mca btl_tcp_verbose 40 " + options).split(" ")));
        words.addAll(gate.program());
        return Jobs.command(words.toArray(String[]::new));
    }

    private static List<Integer> ports(String output, String address) {
        return Pattern.compile("listening on " + Pattern.quote(address) + ":(\\d+)")
                .matcher(output)
                .results()
                .map(match -> Integer.valueOf(match.group(1)))
                .toList();
    }

    @Test(groups = "system", timeOut = 120_000)
    public void strangersChangeNothing() throws Exception {
        List<Socket> strangers = new ArrayList<>();
        try (var gate = new Gate();
                Jobs.Running job = job(gate, "-n 3 --fake-hosts 2 --mca btl_tcp_port_range 21800-21899")
                        .start()) {
            String output = job.awaitOutput(
                    text -> Gated.areReady(text, 3) && ports(text, "127.0.0.1").size() == 3);
            List<Integer> ports = ports(output, "127.0.0.1");
            assertThat(ports).doesNotHaveDuplicates().allMatch(port -> port >= 21_800 && port <= 21_899);

            for (int port : ports) {
                pester(port, strangers);
            }
            gate.open();
            assertThat(job.finish().expect(0).out())
                    .contains("intact 0", "intact 1", "intact 2", "does not know the job's secret", "too many others");
        } finally {
            for (Socket stranger : strangers) {
                stranger.close();
            }
        }
    }

    /** Leaves a crowd of callers, most of them silent, and some with noise, half a hello or huge lengths. */
    private static void pester(int port, List<Socket> strangers) throws IOException {
        var random = new Random(1);
        for (int i = 0; i < 200; i++) {
            var stranger = new Socket(InetAddress.getLoopbackAddress(), port);
            strangers.add(stranger);
            assertThat(stranger.getInputStream().read()).isNotNegative();
            if (i % 10 == 0) {
                byte[] bytes = new byte[i % 30 == 0 ? 20 : 4096];
                Arrays.fill(bytes, Byte.MAX_VALUE);
                if (i % 20 == 0) {
                    random.nextBytes(bytes);
                }
                stranger.getOutputStream().write(bytes);
            }
        }
    }

    /** Only the optimizing compiler removes allocations, so without it each one shows. */
    public void systemCallsMakeNoGarbageWithoutTheOptimizingCompiler() {
        String quick = "-J-XX:TieredStopAtLevel=1";
        String program = CountsGarbage.class.getName();
        Jobs job = Jobs.mca("run", "-n", "2", "--mca", "btl", "tcp", quick, "-cp", Jobs.testClasses(), program);
        assertThat(job.run().expect(0).out()).contains("garbage: 0 bytes");
    }

    public void allPairsConnectAtOnceOverIpv6() throws IOException {
        if (NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) == null) {
            throw new SkipException("this machine has no IPv6 loopback address");
        }
        try (var gate = new Gate()) {
            gate.open();
            String output = job(gate, "-n 3 --mca btl tcp --mca btl_tcp_if_include ::1/128")
                    .run()
                    .expect(0)
                    .out();
            assertThat(ports(output, "[0:0:0:0:0:0:0:1]")).hasSize(3);
            assertThat(output).contains("intact 0", "intact 1", "intact 2").doesNotContain("127.0.0.1");
            assertThat(output.lines().filter(line -> line.contains("connected to PE")))
                    .as("both ends of one connection per pair")
                    .hasSize(6);
        }
    }
}
