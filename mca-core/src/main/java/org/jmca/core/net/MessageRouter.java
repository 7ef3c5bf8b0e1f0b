package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selected;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.PeerTable;
import org.jspecify.annotations.Nullable;

/** Chooses each peer's transport, and gives each arriving message to its protocol. */
public final class MessageRouter implements Network, Receiver {
    private static final int KIND_BITS = 8;
    private static final int KIND_MASK = (1 << KIND_BITS) - 1;

    private final JobState job;
    private final Progress progress;
    private final Backlog backlog;
    private final Loopback loopback;
    private final AtomicReferenceArray<@Nullable PeerQueue> peers;
    private final List<SelectedTransport> transports = new ArrayList<>();
    private volatile Registration[] channels = {};
    private boolean holding;

    private record Registration(String name, int tag, Receiver receiver, boolean outlivesFailure) {}

    public MessageRouter(JobState job, Progress progress, Heap heap) {
        this.job = job;
        this.progress = progress;
        this.backlog = new Backlog(job, progress);
        this.peers = new AtomicReferenceArray<>(job.nPes());
        this.loopback = new Loopback(job.myPe(), heap, progress, this);
        peers.set(job.myPe(), new PeerQueue(loopback));
        progress.addTask(loopback);
        progress.addTask(backlog);
    }

    /** Takes the transports, best first, and returns the first PE that none of them reaches, or -1. */
    public int connect(List<Selected<Transport>> selected) {
        for (Selected<Transport> transport : selected) {
            transports.add(new SelectedTransport(transport.name(), transport.module(), job.nPes()));
        }
        for (int pe = 0; pe < job.nPes(); pe++) {
            if (pe != job.myPe()) {
                SelectedTransport best = bestFor(pe);
                if (best == null) {
                    return pe;
                }
                best.inUse = true;
            }
        }
        return -1;
    }

    /** The transports that serve some PE, by name. The others are never polled, and see no segment. */
    public SequencedMap<String, Transport> inUse() {
        SequencedMap<String, Transport> used = new LinkedHashMap<>();
        for (SelectedTransport transport : transports) {
            if (transport.inUse) {
                used.put(transport.name, transport.module);
            }
        }
        return used;
    }

    /** The name of the transport that carries messages to a PE. */
    public String transportName(int pe) {
        SelectedTransport best = pe == job.myPe() ? null : bestFor(pe);
        return best == null ? "self" : best.name;
    }

    /** The names of the transports through which this PE maps a peer's heap. */
    public List<String> mappingTransports() {
        return transports.stream()
                .filter(transport -> transport.maps(job.nPes()))
                .map(transport -> transport.name)
                .toList();
    }

    /** Keeps all later messages from the transports. Call it once nothing runs in progress context. */
    public synchronized void holdMessages() {
        holding = true;
        for (int pe = 0; pe < peers.length(); pe++) {
            PeerQueue peer = peers.get(pe);
            if (peer != null) {
                peer.backlogged = true;
            }
        }
    }

    /** Ends all channels, and drops what they have queued. Call it once nothing runs in progress context. */
    public synchronized void close() {
        channels = new Registration[0];
        backlog.clear();
        loopback.close();
    }

    /** Whether this PE has sent to that one. */
    boolean hasSentTo(int pe) {
        PeerQueue peer = peers.get(pe);
        return peer != null && peer.used;
    }

    @Override
    public Channel channel(String name, Receiver receiver) {
        return new ProtocolChannel(register(name, receiver, false), this, backlog, progress);
    }

    /** Claims the tags of a channel, and returns the first. */
    synchronized int register(String name, Receiver receiver, boolean outlivesFailure) {
        // A hash needs no agreement among PEs whose plugins open different channels.
        int tag = name.hashCode() << KIND_BITS;
        for (Registration other : channels) {
            if (other.tag == tag) {
                throw new SetupException(
                        "the channels '" + name + "' and '" + other.name + "' have the same tag; rename one of them");
            }
        }
        Registration[] more = Arrays.copyOf(channels, channels.length + 1);
        more[more.length - 1] = new Registration(name, tag, receiver, outlivesFailure);
        channels = more;
        return tag;
    }

    @Override
    public Endpoint endpoint(int pe) {
        return peer(pe).endpoint;
    }

    @Override
    public List<Rail> rails(int pe) {
        for (SelectedTransport transport : transports) {
            List<Rail> rails =
                    transport.module.reaches(pe) ? transport.endpoints.get(pe).rails() : List.of();
            if (!rails.isEmpty()) {
                transport.inUse = true;
                return rails;
            }
        }
        return List.of();
    }

    @Override
    public void receive(
            int source, int tag, long a, long b, long c, long d, MemorySegment buffer, long offset, int length) {
        Registration channel = channelOf(tag);
        if (channel == null) {
            job.fail("PE " + source + " sent a message of a protocol that is not loaded here (tag 0x"
                    + Integer.toHexString(tag) + "); give all PEs the same plugins");
        } else if (channel.outlivesFailure || job.ending() == null) {
            try {
                channel.receiver.receive(source, tag & KIND_MASK, a, b, c, d, buffer, offset, length);
            } catch (RuntimeException | Error e) {
                failed(channel, source, e);
            }
        }
    }

    @Override
    public boolean landing(int source, int tag, long a, long b, long c, long d, int length, Landing place) {
        Registration channel = channelOf(tag);
        if (channel == null || job.ending() != null) {
            return false;
        }
        try {
            return channel.receiver.landing(source, tag & KIND_MASK, a, b, c, d, length, place);
        } catch (RuntimeException | Error e) {
            failed(channel, source, e);
            return false;
        }
    }

    /** A transport that asks this way can fill only native memory, and passes it on at offset 0. */
    @Override
    public @Nullable MemorySegment landing(int source, int tag, long a, long b, long c, long d, int length) {
        Landing place = new Landing();
        boolean fits = landing(source, tag, a, b, c, d, length, place)
                && place.memory().isNative()
                && place.offset() == 0
                && place.memory().byteSize() == length;
        return fits ? place.memory() : null;
    }

    /** The JIT counts a loop's turns as heat, so inside its callers this one would have them compiled far too soon. */
    private @Nullable Registration channelOf(int tag) {
        for (Registration channel : channels) {
            if (channel.tag == (tag & ~KIND_MASK)) {
                return channel;
            }
        }
        return null;
    }

    /** Keeps a receiver's exception out of the transport, which still has to carry the notice. */
    private void failed(Registration channel, int source, Throwable cause) {
        job.fail(channel.name + " could not handle a message from PE " + source + ": " + cause);
    }

    PeerQueue peer(int pe) {
        PeerQueue peer = peers.get(pe);
        return peer != null ? peer : newPeer(pe);
    }

    private synchronized PeerQueue newPeer(int pe) {
        PeerQueue peer = peers.get(pe);
        if (peer == null) {
            peer = new PeerQueue(Objects.requireNonNull(bestFor(pe)).endpoints.get(pe));
            peer.backlogged = holding;
            peers.set(pe, peer);
        }
        return peer;
    }

    private @Nullable SelectedTransport bestFor(int pe) {
        for (SelectedTransport transport : transports) {
            if (transport.module.reaches(pe)) {
                return transport;
            }
        }
        return null;
    }

    /** A transport whose endpoints are made on first use, once each. */
    private static final class SelectedTransport {
        final String name;
        final Transport module;
        final PeerTable<Endpoint> endpoints;
        volatile boolean inUse;

        SelectedTransport(String name, Transport module, int nPes) {
            this.name = name;
            this.module = module;
            this.endpoints = new PeerTable<>(nPes, module::endpoint);
        }

        boolean maps(int nPes) {
            return IntStream.range(0, nPes)
                    .mapToObj(endpoints::find)
                    .anyMatch(endpoint -> endpoint != null && endpoint.isMapped());
        }
    }
}
