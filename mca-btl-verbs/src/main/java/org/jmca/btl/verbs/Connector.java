package org.jmca.btl.verbs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jspecify.annotations.Nullable;

/** Runs the handshakes of the links that are wanted. For progress context, unless a method says otherwise. */
final class Connector {
    private final Job job;
    private final JobMap map;
    private final Wiring wiring;
    private final Settings settings;
    private final Log log;
    private final Queue<Link> wanted = new ConcurrentLinkedQueue<>();
    private final Map<Link, Handshake> handshakes = new HashMap<>();

    Connector(Job job, JobMap map, Wiring wiring, Settings settings, Log log) {
        this.job = job;
        this.map = map;
        this.wiring = wiring;
        this.settings = settings;
        this.log = log;
    }

    /** From any context. */
    void want(Link link) {
        wanted.add(link);
    }

    /** From any context: whether {@link #run} should be called again soon. */
    boolean pending() {
        return !wanted.isEmpty();
    }

    /** Starts, repeats and ends handshakes, and returns how many have ended. */
    int run() {
        if (!pending()) {
            return 0;
        }
        int ended = 0;
        for (var links = wanted.iterator(); links.hasNext(); ) {
            if (!advance(links.next())) {
                links.remove();
                ended++;
            }
        }
        return ended;
    }

    /** Returns whether the link is still connecting. */
    private boolean advance(Link link) {
        try {
            Handshake handshake = handshake(link);
            if (handshake != null && link.isConnecting() && !handshake.persist(System.nanoTime())) {
                link.close();
                job.peerFailed(
                        link.pe,
                        "it has not answered on " + link.local.port + " for "
                                + settings.connectTimeout().toMillis() / 1000.0
                                + " s (btl_verbs_connect_timeout): it is dead, or the ports cannot reach each other");
            }
        } catch (VerbsException e) {
            fail(link, e);
        }
        return link.isConnecting();
    }

    /** Acts on a datagram that comes from this job. */
    void heard(Link link, Hello hello) {
        try {
            link.use();
            Handshake handshake = handshake(link);
            if (handshake != null) {
                handshake.heard(hello);
            }
        } catch (VerbsException e) {
            fail(link, e);
        }
    }

    /** At start-up: makes this end of a link, and describes it for the peer's {@link #introduce}. */
    String introduction(Link link) {
        try {
            link.use();
            return HexFormat.of()
                    .formatHex(Objects.requireNonNull(handshake(link)).introduction());
        } catch (VerbsException e) {
            throw new SetupException(cannotConnect(link, e));
        }
    }

    /** At start-up, after {@link #introduction}: opens the link with no datagram, and so without the peer's CPU. */
    void introduce(Link link, String introduction) {
        Hello hello = Hello.decode(HexFormat.of().parseHex(introduction), job.secret())
                .orElseThrow(() -> new SetupException("the launcher has damaged PE " + link.pe + "'s introduction"));
        try {
            Objects.requireNonNull(handshake(link)).heard(hello);
        } catch (VerbsException e) {
            throw new SetupException(cannotConnect(link, e));
        }
    }

    /** Returns the link's handshake, which it starts if need be, or null if the link was closed before that. */
    private @Nullable Handshake handshake(Link link) {
        Handshake handshake = handshakes.get(link);
        if (handshake == null && link.isConnecting()) {
            String addresses = Objects.requireNonNullElse(map.detail(link.pe, PortAddress.DETAIL), "");
            PortAddress remote = PortAddress.parse(addresses, link.pair.remote());
            log.log(Log.INFO, "connecting rail " + link.rail + " to PE " + link.pe + " through " + link.local.port);
            handshake = new Handshake(link, remote, wiring.allowsAtomics(link.local.adapter), job, settings);
            handshakes.put(link, handshake);
        }
        return handshake;
    }

    private void fail(Link link, VerbsException cause) {
        link.close();
        job.fail(cannotConnect(link, cause));
    }

    private static String cannotConnect(Link link, VerbsException cause) {
        return "cannot connect to PE " + link.pe + " through " + link.local.port + ": " + cause.getMessage();
    }

    List<Handshake> handshakes() {
        return new ArrayList<>(handshakes.values());
    }
}
