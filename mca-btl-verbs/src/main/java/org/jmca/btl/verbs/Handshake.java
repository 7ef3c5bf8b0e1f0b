package org.jmca.btl.verbs;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jmca.spi.job.Job;

/**
 * One end's part in connecting a link, in progress context. Both ends do the same, so it does not matter who starts, or
 * whether both do: each repeats its {@link Hello} until it hears that the other has joined, and joins on the first that
 * it gets.
 */
final class Handshake {
    static final long FIRST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();

    private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(500).toNanos();
    private static final int PACKET_NUMBERS = 1 << 24;

    final Link link;

    private final Job job;
    private final Settings settings;
    private final byte[] secret;
    private final QueuePair pair;
    private final Datagrams.Destination destination;
    private final Hello mine;
    private long pause;
    private long lastCall;
    /** The sum of the pauses, and not the clock's time, in which this process may have been stopped itself. */
    private long waited;

    Handshake(Link link, PortAddress remote, boolean allowAtomics, Job job, Settings settings) {
        Adapter adapter = link.local.adapter;
        this.link = link;
        this.job = job;
        this.settings = settings;
        secret = job.secret();
        destination = link.local.resolve(remote);
        pair = QueuePair.reliable(adapter, link.local.port, settings.maxInline());
        mine = new Hello(
                allowAtomics ? Hello.ATOMICS : 0,
                job.myPe(),
                link.pe,
                link.rail,
                pair.number(),
                ThreadLocalRandom.current().nextInt(PACKET_NUMBERS),
                adapter.device.limits().responderDepth(),
                adapter.target.remoteKey(),
                adapter.target.address());
        if (link.pe == job.myPe()) {
            heard(mine.with(Hello.CONNECTED));
        }
    }

    /** This end's {@link Hello} for a peer that gets it from the launcher, and sends nothing until both have joined. */
    byte[] introduction() {
        return mine.with(Hello.CONNECTED).encode(secret);
    }

    void heard(Hello theirs) {
        if (theirs.has(Hello.GOODBYE)) {
            link.peerClosed();
            return;
        }
        if (link.attachment() == null) {
            pair.connect(link.pair, destination.address(), mine, theirs, settings);
            int here = Link.id(link.pe, link.rail);
            int there = Link.id(mine.source(), link.rail);
            SendQueue queue = new SendQueue(link.local.adapter, pair, here, there, this::refused);
            link.attach(new Link.Attachment(queue, pair.number(), theirs));
        }
        if (theirs.has(Hello.CONNECTED)) {
            link.open();
        }
        if (theirs.has(Hello.ANSWER)) {
            call();
        }
    }

    /** On whichever thread has posted, under the link's lock. */
    private void refused(VerbsException cause) {
        link.close();
        job.fail("its connection to PE " + link.pe + " is broken: " + cause.getMessage());
    }

    /** Calls the peer if it is time to. Returns false once it has been silent for too long. */
    boolean persist(long now) {
        if (pause == 0 || now - lastCall >= pause) {
            waited += pause;
            pause = Math.clamp(2 * pause, FIRST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
            lastCall = now;
            call();
        }
        return waited < settings.connectTimeout().toNanos();
    }

    /** A call that finds no room is as good as lost, and is made up for in the same way. */
    private void call() {
        send((link.attachment() == null ? 0 : Hello.CONNECTED) | (link.isConnecting() ? Hello.ANSWER : 0));
    }

    /** Returns false if there is no room now. */
    boolean sayGoodbye() {
        return link.pe == mine.source() || send(Hello.GOODBYE);
    }

    private boolean send(int flags) {
        return link.local.send(destination, mine.with(flags).encode(secret));
    }
}
