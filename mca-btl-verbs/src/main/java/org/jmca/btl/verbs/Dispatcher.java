package org.jmca.btl.verbs;

import static org.jmca.btl.verbs.Constants.*;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.component.Log;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Job;

/** Takes completions from the adapters to whatever they are for. For progress context. */
final class Dispatcher {
    private static final Duration GOODBYE_TIME = Duration.ofMillis(200);

    private final Job job;
    private final Receiver receiver;
    private final Wiring wiring;
    private final Peers peers;
    private final Connector connector;
    private final Log log;
    private final int maxPayload;
    private final Adapter[] adapters;
    private final List<Datagrams> ports;
    /** Links that owe their peers an answer for which there was no room. A completion will make some. */
    private final List<Link> owing = new ArrayList<>();

    Dispatcher(Job job, Receiver receiver, Wiring wiring, Peers peers, Connector connector, Log log, int maxPayload) {
        this.job = job;
        this.receiver = receiver;
        this.wiring = wiring;
        this.peers = peers;
        this.connector = connector;
        this.log = log;
        this.maxPayload = maxPayload;
        adapters = wiring.adapters().toArray(Adapter[]::new);
        ports = wiring.ports();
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

    private void operation(CompletionQueue completion, int linkId, int entry) {
        Link link = Objects.requireNonNull(peers.link(linkId));
        SendQueue queue = link.attached().queue();
        if (completion.status() == IBV_WC_SUCCESS) {
            queue.complete(entry);
            return;
        }
        // The link is closed first, so that no thread posts into the room that this makes.
        boolean first = link.close();
        String operation = queue.abandon(entry);
        if (first) {
            report(link, operation + " to", completion);
        }
    }

    private void report(Link link, String operation, CompletionQueue completion) {
        String how = " through " + link.local.port + " ended with " + completion.describeStatus();
        switch (completion.status()) {
            case IBV_WC_RETRY_EXC_ERR,
                    IBV_WC_WR_FLUSH_ERR,
                    IBV_WC_REM_INV_REQ_ERR,
                    IBV_WC_REM_ACCESS_ERR,
                    IBV_WC_REM_OP_ERR -> job.peerFailed(link.pe, operation + " it" + how);
            default -> job.fail(operation + " PE " + link.pe + how);
        }
    }

    private void message(Adapter adapter, CompletionQueue completion, int slot) {
        if (completion.status() != IBV_WC_SUCCESS) {
            for (Link link : peers.links()) {
                if (carries(link, adapter, completion) && link.close()) {
                    report(link, "a receive from", completion);
                }
            }
            return;
        }
        Link link = peers.link(completion.immediate());
        if (link == null || !carries(link, adapter, completion)) {
            job.fail("a message on " + adapter.device.name() + " names a connection that it did not come through");
            return;
        }
        MemorySegment buffer = adapter.buffers.receives.memory();
        long at = adapter.buffers.receives.offset(slot);
        if (!Header.valid(buffer, at, completion.length(), maxPayload) || !link.received(buffer, at)) {
            link.close();
            job.peerFailed(link.pe, "it has sent a malformed message through " + link.local.port);
            return;
        }
        try {
            deliver(link.pe, buffer, at, completion.length() - Header.SIZE);
        } finally {
            if (!link.answer() && !owing.contains(link)) {
                owing.add(link);
            }
        }
    }

    private static boolean carries(Link link, Adapter adapter, CompletionQueue completion) {
        Link.Attachment attachment = link.attachment();
        return attachment != null
                && attachment.queuePair() == completion.queuePair()
                && link.local.adapter.equals(adapter);
    }

    private void deliver(int source, MemorySegment buffer, long at, int length) {
        if (Header.type(buffer, at) == Header.MESSAGE) {
            receiver.receive(
                    source,
                    Header.tag(buffer, at),
                    Header.word(buffer, at, 0),
                    Header.word(buffer, at, 1),
                    Header.word(buffer, at, 2),
                    Header.word(buffer, at, 3),
                    buffer,
                    at + Header.SIZE,
                    length);
        }
    }

    private void datagram(Datagrams port, CompletionQueue completion, long id) {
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
                connector.heard(peers.get(hello.source()).links.get(hello.rail()), hello);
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
                && hello.rail() < wiring.to(hello.source()).size();
    }

    private Datagrams port(Adapter adapter, long id) {
        return ports.stream()
                .filter(port -> port.adapter.equals(adapter) && port.port.number() == WorkId.owner(id))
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
        } while (!(left.isEmpty() && ports.stream().allMatch(Datagrams::allSent))
                && System.nanoTime() - start < GOODBYE_TIME.toNanos());
    }
}
