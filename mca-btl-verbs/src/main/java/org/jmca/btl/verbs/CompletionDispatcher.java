package org.jmca.btl.verbs;

import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.btl.verbs.connect.Connector;
import org.jmca.btl.verbs.connect.EndpointTable;
import org.jmca.btl.verbs.connect.Handshake;
import org.jmca.btl.verbs.connect.Hello;
import org.jmca.btl.verbs.connect.RailPlan;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.btl.verbs.datapath.MessageHeader;
import org.jmca.btl.verbs.datapath.SendQueue;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.CompletionQueue;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.WorkId;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Job;

/** Polls the completion queues, and hands each completion to its connection, the receiver or the connector. For progress context. */
final class CompletionDispatcher {
    private static final Duration GOODBYE_TIME = Duration.ofMillis(200);

    private final Job job;
    private final Receiver receiver;
    private final RailPlan plan;
    private final EndpointTable endpoints;
    private final Connector connector;
    private final Log log;
    private final int maxPayload;
    private final Adapter[] adapters;
    private final List<DatagramPort> ports;
    /** Connections that could not send a key or credits because the send queue was full. Each poll retries. */
    private final List<Connection> owing = new ArrayList<>();

    CompletionDispatcher(Context context, RailPlan plan, EndpointTable endpoints, Connector connector, int maxPayload) {
        this.job = context.get(Job.class);
        this.receiver = context.get(Receiver.class);
        this.plan = plan;
        this.endpoints = endpoints;
        this.connector = connector;
        this.log = context.log();
        this.maxPayload = maxPayload;
        adapters = plan.adapters().toArray(Adapter[]::new);
        ports = plan.ports();
    }

    /** Handles one batch from each adapter, and returns the number of completions. */
    int poll() {
        int work = 0;
        for (Adapter adapter : adapters) {
            if (adapter.completions.fetch()) {
                for (; adapter.completions.advance(); work++) {
                    dispatch(adapter, adapter.completions);
                }
            }
        }
        for (int i = owing.size() - 1; i >= 0; i--) {
            if (owing.get(i).answer()) {
                owing.remove(i);
            }
        }
        return work;
    }

    private void dispatch(Adapter adapter, CompletionQueue completion) {
        long id = completion.id();
        switch (WorkId.kind(id)) {
            case WorkId.OPERATION -> operation(completion, WorkId.owner(id), WorkId.slot(id));
            case WorkId.MESSAGE -> {
                try {
                    message(adapter, completion, WorkId.slot(id));
                } finally {
                    adapter.receives.post(WorkId.slot(id));
                }
            }
            default -> datagram(port(adapter, id), completion, id);
        }
    }

    private void operation(CompletionQueue completion, int connectionId, int entry) {
        Connection connection = Objects.requireNonNull(endpoints.connection(connectionId));
        SendQueue queue = connection.attached().queue();
        if (completion.status() == IBV_WC_SUCCESS) {
            queue.complete(entry);
            return;
        }
        // The connection is closed first, so that no thread posts into the room that this makes.
        boolean first = connection.close();
        String operation = queue.abandon(entry);
        if (first) {
            report(connection, operation + " to", completion);
        }
    }

    private void report(Connection connection, String operation, CompletionQueue completion) {
        String how = " through " + connection.local.port + " ended with " + completion.describeStatus();
        switch (completion.status()) {
            case IBV_WC_RETRY_EXC_ERR,
                    IBV_WC_WR_FLUSH_ERR,
                    IBV_WC_REM_INV_REQ_ERR,
                    IBV_WC_REM_ACCESS_ERR,
                    IBV_WC_REM_OP_ERR -> job.peerFailed(connection.pe, operation + " it" + how);
            default -> job.fail(operation + " PE " + connection.pe + how);
        }
    }

    private void message(Adapter adapter, CompletionQueue completion, int slot) {
        if (completion.status() != IBV_WC_SUCCESS) {
            for (Connection connection : endpoints.connections()) {
                if (carries(connection, adapter, completion) && connection.close()) {
                    report(connection, "a receive from", completion);
                }
            }
            return;
        }
        Connection connection = endpoints.connection(completion.immediate());
        if (connection == null || !carries(connection, adapter, completion)) {
            job.fail("a message on " + adapter.device.name + " names a connection that it did not come through");
            return;
        }
        MemorySegment buffer = adapter.buffers.receives.memory;
        long at = adapter.buffers.receives.offset(slot);
        if (!MessageHeader.valid(buffer, at, completion.length(), maxPayload) || !connection.received(buffer, at)) {
            connection.close();
            job.peerFailed(connection.pe, "it has sent a malformed message through " + connection.local.port);
            return;
        }
        try {
            deliver(connection.pe, buffer, at, completion.length() - MessageHeader.SIZE);
        } finally {
            if (!connection.answer() && !owing.contains(connection)) {
                owing.add(connection);
            }
        }
    }

    private static boolean carries(Connection connection, Adapter adapter, CompletionQueue completion) {
        Connection.Attachment attachment = connection.attachment();
        return attachment != null
                && attachment.queuePair() == completion.queuePair()
                && connection.local.adapter.equals(adapter);
    }

    private void deliver(int source, MemorySegment buffer, long at, int length) {
        if (MessageHeader.type(buffer, at) == MessageHeader.MESSAGE) {
            receiver.receive(
                    source,
                    MessageHeader.tag(buffer, at),
                    MessageHeader.word(buffer, at, 0),
                    MessageHeader.word(buffer, at, 1),
                    MessageHeader.word(buffer, at, 2),
                    MessageHeader.word(buffer, at, 3),
                    buffer,
                    at + MessageHeader.SIZE,
                    length);
        }
    }

    private void datagram(DatagramPort port, CompletionQueue completion, long id) {
        boolean outgoing = WorkId.kind(id) == WorkId.DATAGRAM_OUT;
        if (outgoing) {
            port.sent(WorkId.slot(id));
        }
        if (completion.status() != IBV_WC_SUCCESS) {
            job.fail("a datagram on " + port.port + " ended with " + completion.describeStatus());
        } else if (!outgoing) {
            Hello hello = Hello.decode(port.received(WorkId.slot(id), completion.length()), job.secret())
                    .orElse(null);
            if (hello != null && isForUs(hello)) {
                connector.heard(endpoints.get(hello.source()).connections().get(hello.rail()), hello);
            } else {
                log.log(Log.TRACE, "ignored a stranger's datagram on " + port.port);
            }
        }
    }

    private boolean isForUs(Hello hello) {
        return hello.destination() == job.myPe()
                && hello.source() >= 0
                && hello.source() < job.nPes()
                && hello.rail() >= 0
                && hello.rail() < plan.to(hello.source()).size();
    }

    private DatagramPort port(Adapter adapter, long id) {
        return ports.stream()
                .filter(port -> port.adapter.equals(adapter) && port.port.number == WorkId.owner(id))
                .findFirst()
                .orElseThrow();
    }

    /**
     * Tells the peers that this PE is closing, and drops whatever else completes. A peer that misses it waits for its
     * adapter to give up, if it still wants an acknowledgement of ours.
     */
    void sayGoodbye() {
        List<Handshake> left = connector.handshakes();
        long start = System.nanoTime();
        do {
            left.removeIf(Handshake::sayGoodbye);
            for (Adapter adapter : adapters) {
                adapter.completions.fetch();
                while (adapter.completions.advance()) {
                    long id = adapter.completions.id();
                    if (WorkId.kind(id) == WorkId.DATAGRAM_OUT) {
                        port(adapter, id).sent(WorkId.slot(id));
                    }
                }
            }
        } while (!(left.isEmpty() && ports.stream().allMatch(DatagramPort::allSent))
                && System.nanoTime() - start < GOODBYE_TIME.toNanos());
    }
}
