package org.jmca.btl.verbs.connect;

import java.security.SecureRandom;
import java.time.Duration;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.btl.verbs.datapath.SendQueue;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.PortAddress;
import org.jmca.btl.verbs.device.QueuePair;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.job.Job;

/**
 * One end's part in connecting a connection, in progress context. Both ends do the same, so it does not matter who starts, or
 * whether both do: each repeats its {@link Hello} until it hears that the other has joined, and joins on the first that
 * it gets.
 */
public final class Handshake {
    public static final long FIRST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();

    private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(500).toNanos();
    private static final int PACKET_NUMBERS = 1 << 24;

    public final Connection connection;

    private final Job job;
    private final Settings settings;
    private final byte[] secret;
    private final QueuePair pair;
    private final DatagramPort.Destination destination;
    private final Hello mine;
    private long pause;
    private long lastCall;
    /** The sum of the pauses, and not the clock's time, in which this process may have been stopped itself. */
    private long waited;

    Handshake(Connection connection, PortAddress remote, boolean allowAtomics, Job job, Settings settings) {
        Adapter adapter = connection.local.adapter;
        this.connection = connection;
        this.job = job;
        this.settings = settings;
        secret = job.secret();
        destination = connection.local.resolve(remote);
        pair = QueuePair.reliable(adapter, connection.local.port, settings.maxInline());
        var info = new QueuePair.Info(
                pair.number(),
                new SecureRandom().nextInt(PACKET_NUMBERS),
                adapter.device.limits().responderDepth(),
                allowAtomics,
                adapter.target.remoteKey(),
                adapter.target.address());
        mine = new Hello(0, job.myPe(), connection.pe, connection.rail, info);
        if (connection.pe == job.myPe()) {
            heard(mine.with(Hello.CONNECTED));
        }
    }

    /** This end's {@link Hello} for a peer that gets it from the launcher, and sends nothing until both have joined. */
    public byte[] introduction() {
        return mine.with(Hello.CONNECTED).encode(secret);
    }

    public void heard(Hello theirs) {
        if (theirs.has(Hello.GOODBYE)) {
            connection.peerClosed();
            return;
        }
        if (connection.attachment() == null) {
            pair.connect(connection.pair, destination.address(), mine.sender(), theirs.sender(), settings);
            int here = Connection.id(connection.pe, connection.rail);
            int there = Connection.id(mine.source(), connection.rail);
            SendQueue queue = new SendQueue(connection.local.adapter, pair, here, there, this::refused);
            connection.attach(new Connection.Attachment(queue, pair.number(), theirs.sender()));
        }
        if (theirs.has(Hello.CONNECTED)) {
            connection.open();
        }
        if (theirs.has(Hello.ANSWER)) {
            call();
        }
    }

    /** On whichever thread has posted, under the connection's lock. */
    private void refused(VerbsException cause) {
        connection.close();
        job.fail("its connection to PE " + connection.pe + " is broken: " + cause.getMessage());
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
        send((connection.attachment() == null ? 0 : Hello.CONNECTED) | (connection.isConnecting() ? Hello.ANSWER : 0));
    }

    /** Returns false if there is no room now. */
    public boolean sayGoodbye() {
        return connection.pe == mine.source() || send(Hello.GOODBYE);
    }

    private boolean send(int flags) {
        return connection.local.send(destination, mine.with(flags).encode(secret));
    }
}
