package org.jmca.btl.verbs.device;

import java.time.Duration;
import java.util.List;
import org.jmca.component.Parameter;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Endpoint;

/** The component's parameters. */
public record Settings(
        int gidIndex,
        List<String> gidInterfaces,
        int serviceLevel,
        int trafficClass,
        int ackTimeout,
        int retryCount,
        Duration connectTimeout,
        int maxPayload,
        int credits,
        int receiveBuffers,
        int sendBuffers,
        int bounceSize,
        int queueDepth,
        int maxInline) {
    static final int ANY_GID = -1;

    public static Settings declare(Registrar registrar) {
        Parameter<Integer> gidIndex = registrar.integer("gid_index", ANY_GID, ANY_GID, 255);
        Parameter<List<String>> gidInterfaces = registrar.list("gid_interfaces");
        registrar.exclusive(gidIndex, gidInterfaces);
        return new Settings(
                gidIndex.declare("The entry of each port's GID table to use; -1 chooses by type and address."),
                gidInterfaces.declare("On RoCE, use only addresses of these network interfaces, such as one VLAN's."),
                registrar
                        .integer("service_level", 0, 0, 15)
                        .level(4)
                        .declare("The InfiniBand service level, or the Ethernet priority on RoCE."),
                registrar
                        .integer("traffic_class", 0, 0, 255)
                        .level(4)
                        .declare("The traffic class; on RoCE v2 it is the DSCP times 4, plus the ECN bits."),
                // Seven tries of 4.3 s match btl_tcp_link_timeout's default, so a congested peer does not seem dead.
                registrar
                        .integer("ack_timeout", 20, 1, 31)
                        .level(4)
                        .declare("An adapter waits 4.096 microseconds times 2 to this power for an acknowledgement."),
                // Soft-RoCE takes 7 to mean for ever, and would then never notice a dead peer.
                registrar
                        .integer("retry_count", 6, 0, 7)
                        .level(4)
                        .declare("How often an adapter repeats an unacknowledged packet before the peer has failed."),
                registrar
                        .duration("connect_timeout", Duration.ofMinutes(2), Duration.ofMillis(100), Duration.ofDays(1))
                        .declare(
                                "How long connecting may take, while the peer is paused or its RoCE address is unresolved."),
                wholeWords(registrar
                        .size("max_payload", 8 << 10, Endpoint.MIN_PAYLOAD, 1 << 20)
                        .level(5)
                        .jobWide()
                        .declare("The longest payload of an active message.")),
                registrar
                        .integer("credits", 32, 1, 4096)
                        .level(5)
                        .jobWide()
                        .declare("How many messages may be on their way to one peer."),
                registrar
                        .integer("receive_buffers", 256, 2, 1 << 16)
                        .level(5)
                        .declare("The buffers in each device's shared receive queue."),
                registrar
                        .integer("send_buffers", 128, 1, 1 << 16)
                        .level(5)
                        .declare("Each device's buffers for messages, and for small puts and gets."),
                wholeWords(registrar
                        .size("bounce_size", 64 << 10, Endpoint.MIN_PAYLOAD, 16 << 20)
                        .level(5)
                        .declare("The pieces in which puts and gets copy memory that is not symmetric.")),
                registrar
                        .integer("queue_depth", 128, 1, 1 << 14)
                        .level(5)
                        .declare("How many operations may be unfinished on one connection."),
                registrar
                        .size("max_inline", 128, 0, 1024)
                        .level(5)
                        .declare("Data up to this size travels inside the work request, if the device allows it.")
                        .intValue());
    }

    private static int wholeWords(long bytes) {
        return (int) bytes & -Long.BYTES;
    }
}
