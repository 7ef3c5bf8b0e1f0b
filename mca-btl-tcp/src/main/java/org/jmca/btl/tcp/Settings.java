package org.jmca.btl.tcp;

import java.time.Duration;
import java.util.List;
import org.jmca.btl.tcp.address.InterfacePattern;
import org.jmca.btl.tcp.address.PortRange;
import org.jmca.btl.tcp.socket.SocketOptions;
import org.jmca.component.Registrar;

/** The component's parameters. Sizes are in bytes. */
record Settings(
        List<InterfacePattern> include,
        List<InterfacePattern> exclude,
        PortRange ports,
        Duration linkTimeout,
        String congestionControl,
        int maxPayload,
        int coalesceSize,
        int queueSize) {

    SocketOptions socketOptions() {
        return new SocketOptions(linkTimeout, congestionControl);
    }

    static Settings declare(Registrar registrar) {
        registrar.retired("zero_copy_size", "TCP no longer uses sendfile");
        var include =
                registrar.list("if_include").map(InterfacePattern::parseAll).level(1);
        var exclude =
                registrar.list("if_exclude").map(InterfacePattern::parseAll).level(1);
        registrar.exclusive(include, exclude);
        return new Settings(
                include.declare("The only interfaces to listen on, best first: names or subnets, such as"
                        + " eth0,10.1.0.0/16. Without it, a job of `mca run` listens on loopback."),
                exclude.declare("Interfaces not to listen on: names or subnets. Not together with if_include."),
                registrar
                        .text("port_range", "")
                        .map(PortRange::parse)
                        .level(2)
                        .declare("The ports to listen on, such as 50000-50099: one for each PE of a host. Without it,"
                                + " the kernel chooses."),
                registrar
                        .duration("link_timeout", Duration.ofSeconds(30), Duration.ofSeconds(3), Duration.ofHours(1))
                        .level(2)
                        .declare("How long a peer's host may be out of reach before the job fails. A paused process"
                                + " is not out of reach."),
                registrar
                        .text("congestion_control", SocketOptions.SYSTEM)
                        .map(SocketOptions::parseCongestionControl)
                        .level(5)
                        .declare("The kernel's algorithm for these connections: a name such as cubic, or system for"
                                + " the host's default."),
                registrar
                                .size("max_payload", 512 << 10, 1 << 10, 16 << 20)
                                .level(5)
                                .jobWide()
                                .declare("The longest payload of one message. Longer transfers go in pieces, so that"
                                        + " sender and receiver work at once.")
                                .intValue()
                        & -Long.BYTES,
                registrar
                        .size("coalesce_size", 32 << 10, 0, 16 << 20)
                        .level(5)
                        .declare("How much of a burst of small messages is collected for one write. With 0, each is"
                                + " written at once.")
                        .intValue(),
                registrar
                        .size("queue_size", 256 << 10, 1 << 10, 1 << 30)
                        .level(5)
                        .declare("How much may wait for one peer, beside what the kernel holds, before senders are"
                                + " pushed back. One message always fits.")
                        .intValue());
    }
}
