package org.jmca.transports;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.cli.Jobs;

/**
 * Two network namespaces joined by a veth pair, {@code wire}, as 10.77.0.1 and 10.77.0.2. Each also has a bridge,
 * {@code docker0}, with the same address, which leads nowhere.
 */
final class TwoHosts implements AutoCloseable {
    private static final String SET_UP = """
            ip netns add ${1}0
            ip netns add ${1}1
            ip -n ${1}0 link add wire type veth peer name wire netns ${1}1
            for n in 0 1; do
                ip -n $1$n -batch - <<END
            link add docker0 type bridge
            link add port master docker0 type veth peer name container
            address add 172.17.0.1/16 dev docker0
            address add 10.77.0.$((n + 1))/24 dev wire
            END
                for device in lo wire docker0 port container; do ip -n $1$n link set $device up; done
            done
            for n in 0 1; do
                for device in wire docker0; do
                    until ip -n $1$n link show $device | grep -q 'state UP'; do sleep 0.1; done
                done
            done
            """;

    /** Dropping on arrival, as a cut cable does: a sender's own firewall would tell its kernel. */
    private static final String CUT = """
            for n in 0 1; do
                ip netns exec $1$n nft 'add table inet cut
                    add chain inet cut in { type filter hook input priority 0; }
                    add rule inet cut in iifname wire drop'
            done
            """;

    private final String prefix = "jmca-" + ProcessHandle.current().pid() + "-";

    TwoHosts() {
        try {
            shell(SET_UP);
        } catch (AssertionError e) {
            close();
            throw e;
        }
    }

    /** One PE in each namespace. The bridge is named first, so only the ranking puts it last. */
    Jobs job(List<String> program, String linkTimeout) {
        List<String> words = new ArrayList<>(List.of("run", "-n", "2", "--fake-hosts", "2", "--"));
        words.addAll(List.of("sh", "-c", "exec ip netns exec \"$0$JMCA_PE\" \"$@\"", prefix, Jobs.script(), "exec"));
        words.addAll(program);
        return Jobs.mca(words.toArray(String[]::new))
                .environment(Map.of(
                        "MCA_btl_tcp_if_include", "docker0,wire",
                        "MCA_btl_tcp_link_timeout", linkTimeout,
                        "MCA_btl_tcp_verbose", "40"));
    }

    void cut() {
        shell(CUT);
    }

    /** Makes each kernel answer "No route to host" for the other host, as when its neighbour discovery fails. */
    void loseRoutes() {
        changeRoutes("add");
    }

    void restoreRoutes() {
        changeRoutes("delete");
    }

    private void changeRoutes(String verb) {
        shell("for n in 0 1; do ip -n $1$n route " + verb + " unreachable 10.77.0.$((2 - n)); done");
    }

    void mend() {
        shell("for n in 0 1; do ip netns exec $1$n nft flush ruleset; done");
    }

    @Override
    public void close() {
        shell("for n in 0 1; do [ ! -e /run/netns/$1$n ] || ip netns delete $1$n; done");
    }

    private void shell(String script) {
        Jobs.command("sh", "-ec", script, "sh", prefix).run().expect(0);
    }
}
