package org.jmca.btl.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.sbgp.PortPair;
import org.jspecify.annotations.Nullable;

/** The peers that this PE has used or heard from. Any thread may use it. */
final class Peers {
    private final Job job;
    private final Heap heap;
    private final Wiring wiring;
    private final Settings settings;
    private final Connector connector;
    private final Consumer<Link> connect;
    private final AtomicReferenceArray<@Nullable Peer> byPe;
    private final List<Link> links = new ArrayList<>();
    private boolean closed;

    Peers(Job job, Heap heap, Wiring wiring, Settings settings, Connector connector, Consumer<Link> connect) {
        this.job = job;
        this.heap = heap;
        this.wiring = wiring;
        this.settings = settings;
        this.connector = connector;
        this.connect = connect;
        this.byPe = new AtomicReferenceArray<>(job.nPes());
    }

    /** Returns a PE that the wiring reaches. */
    synchronized Peer get(int pe) {
        Peer peer = byPe.get(pe);
        if (peer == null) {
            peer = create(pe);
            byPe.set(pe, peer);
            links.addAll(peer.links);
        }
        return peer;
    }

    private Peer create(int pe) {
        List<Link> made = new ArrayList<>();
        List<Rail> rails = new ArrayList<>();
        for (PortPair pair : wiring.to(pe)) {
            Link link = new Link(pe, made.size(), pair, wiring.port(pair), settings.credits(), connect);
            if (closed) {
                link.close();
            }
            made.add(link);
            rails.add(new VerbsRail(link, job, heap, wiring.expectsAtomics(link, job.myPe())));
        }
        return new Peer(made, rails, settings.maxPayload(), connector);
    }

    /** Looks up a {@link Link#id}. Any number is safe to ask for. */
    @Nullable
    Link link(int id) {
        Peer peer = Link.peOf(id) < byPe.length() ? byPe.get(Link.peOf(id)) : null;
        return peer != null && Link.railOf(id) < peer.links.size() ? peer.links.get(Link.railOf(id)) : null;
    }

    synchronized List<Link> links() {
        return List.copyOf(links);
    }

    /** Closes every link, those that are yet to be made too. Once it returns, no thread posts. */
    synchronized void close() {
        closed = true;
        links.forEach(Link::close);
    }
}
