package org.jmca.btl.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** One try at connecting to a peer: the search for it, and the caller's half of the handshake. */
final class Call implements Search.Outcome, Poller.Handler {
    /** Told once, in progress context, unless the call is cancelled. */
    interface Outcome {
        void connected(SocketChannel socket);

        /** The peer is there, but has hung up: it is calling too, or this PE was too slow for it. */
        void hungUp();

        void fail(String how);
    }

    private final Station station;
    private final int pe;
    private final Outcome outcome;
    private final Search search;
    private final ByteBuffer verdict = ByteBuffer.allocate(Handshake.VERDICT);
    private byte[] greeting = {};
    private byte[] hello = {};
    private @Nullable SocketChannel socket;

    Call(Station station, int pe, Outcome outcome) {
        this.station = station;
        this.pe = pe;
        this.outcome = outcome;
        long timeout = station.settings().linkTimeout().toNanos();
        this.search = new Search(station, pe, station.directory().addressesOf(pe), timeout, this);
    }

    void start() {
        search.tryNext();
    }

    void tick(long now) {
        search.tick(now);
    }

    /** The socket on which the hello has gone out and no verdict has come yet, if any. */
    @Nullable
    SocketChannel awaitingVerdict() {
        return socket;
    }

    @Override
    public void found(SocketChannel found, byte[] itsGreeting) {
        socket = found;
        greeting = itsGreeting;
        hello = station.handshake().hello(pe, greeting);
        try {
            station.poller().register(found, SelectionKey.OP_READ, this);
            Sockets.write(found, hello);
        } catch (IOException e) {
            hungUp();
        }
    }

    @Override
    public void notFound(String tried) {
        outcome.fail("no TCP connection to it on " + station.directory().hostOf(pe) + " could be made; tried " + tried
                + ". If it is running, check firewalls, btl_tcp_if_include and btl_tcp_port_range");
    }

    @Override
    public int ready() {
        SocketChannel open = socket;
        try {
            if (open != null && Sockets.fill(open, verdict)) {
                judge(open);
            }
        } catch (IOException e) {
            hungUp();
        }
        return 1;
    }

    private void judge(SocketChannel open) {
        switch (station.handshake().readVerdict(pe, greeting, hello, verdict.array())) {
            case ACCEPTED -> {
                socket = null;
                outcome.connected(open);
            }
            case DUPLICATE -> hungUp();
            case FORGED -> {
                Object address = open.socket().getRemoteSocketAddress();
                cancel();
                outcome.fail("what listens in its place at " + address + " does not know the job's secret");
            }
        }
    }

    private void hungUp() {
        cancel();
        outcome.hungUp();
    }

    void cancel() {
        search.cancel();
        if (socket != null) {
            station.poller().close(socket);
            socket = null;
        }
    }
}
