package org.jmca.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.Jobs;

/**
 * Three network namespaces on one bridge, as 10.78.0.1 to 10.78.0.3. A command in one has a host name and an /etc/hosts
 * of its own, an empty /run and /srv, and no name server.
 */
final class Hosts implements AutoCloseable {
    static final int COUNT = 3;

    private static final String SET_UP = """
            for n in 0 1 2 switch; do ip netns add $1$n; done
            ip -n $1switch link add hub up type bridge
            for n in 0 1 2; do
                ip -n $1switch link add port$n up master hub type veth peer name eth0 netns $1$n
                ip -n $1$n address add 10.78.0.$((n + 1))/24 dev eth0
                for device in lo eth0; do ip -n $1$n link set $device up; done
                echo 127.0.0.1 localhost >$2/hosts$n
            done
            echo hosts: files >$2/nsswitch.conf
            for n in 0 1 2; do
                until ip -n $1$n link show eth0 | grep -q 'state UP'; do sleep 0.1; done
            done
            """;

    private static final String ENTER = """
            echo "$1" >/proc/sys/kernel/hostname
            mount --bind "$2" /etc/hosts
            mount --bind "$3" /etc/nsswitch.conf
            mount -t tmpfs none /run
            mount -t tmpfs none /srv
            shift 3
            exec "$@"
            """;

    final Path folder = Files.createTempDirectory("jmca-hosts");
    private final String prefix = "jmca-join-" + ProcessHandle.current().pid() + "-";

    Hosts() throws IOException {
        try {
            shell(SET_UP);
        } catch (AssertionError e) {
            close();
            throw e;
        }
    }

    static String address(int host) {
        return "10.78.0." + (host + 1);
    }

    /** Adds a line to that host's /etc/hosts, also while a command runs there. */
    void resolve(int host, String name, String address) throws IOException {
        Files.writeString(folder.resolve("hosts" + host), address + " " + name + "\n", StandardOpenOption.APPEND);
    }

    Jobs.Running start(int host, String name, List<String> command) {
        List<String> words = new ArrayList<>(List.of("ip", "netns", "exec", prefix + host, "unshare", "--uts"));
        words.addAll(List.of("sh", "-ec", ENTER, "sh", name, folder + "/hosts" + host, folder + "/nsswitch.conf"));
        words.addAll(command);
        return Jobs.command(words.toArray(String[]::new))
                .timeout(Duration.ofMinutes(2))
                .start();
    }

    @Override
    public void close() {
        shell("for n in 0 1 2 switch; do [ ! -e /run/netns/$1$n ] || ip netns delete $1$n; done; rm -r \"$2\"");
    }

    private void shell(String script) {
        Jobs.command("sh", "-ec", script, "sh", prefix, folder.toString()).run().expect(0);
    }
}
