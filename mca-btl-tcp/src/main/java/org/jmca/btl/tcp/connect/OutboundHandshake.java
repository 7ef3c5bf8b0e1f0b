package org.jmca.btl.tcp.connect;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.socket.SocketPoller;
import org.jmca.btl.tcp.socket.TcpSocket;
import org.jspecify.annotations.Nullable;

/** One try at connecting to a peer: the race of its addresses, and the caller's half of the handshake. */
public final class OutboundHandshake implements AddressRace.Outcome, SocketPoller.Handler {
    /** Told once, in progress context, unless the call is cancelled. */
    public interface Outcome {
        void connected(TcpSocket socket);

        /** The peer is there, but has hung up: it is calling too, or this PE was too slow for it. */
        void hungUp();

        void fail(String how);
    }

    private final TcpContext context;
    private final int pe;
    private final Outcome outcome;
    private final AddressRace race;
    private final ByteBuffer verdict = ByteBuffer.allocate(Handshake.VERDICT);
    private byte[] greeting = {};
    private byte[] hello = {};
    private @Nullable TcpSocket socket;

    public OutboundHandshake(TcpContext context, int pe, List<PeerAddress> addresses, Outcome outcome) {
        this.context = context;
        this.pe = pe;
        this.outcome = outcome;
        long deadline = System.nanoTime() + context.linkTimeoutNanos();
        this.race = new AddressRace(context, pe, addresses, deadline, this);
    }

    public void start() {
        race.tryNext();
    }

    public void tick(long now) {
        race.tick(now);
    }

    /** The socket on which the hello has gone out and no verdict has come yet, if any. */
    public @Nullable TcpSocket awaitingVerdict() {
        return socket;
    }

    @Override
    public void found(TcpSocket found, byte[] itsGreeting) {
        socket = found;
        greeting = itsGreeting;
        hello = context.handshake().hello(pe, greeting);
        try {
            context.poller().register(found, this);
            found.write(hello);
        } catch (IOException e) {
            hungUp();
        }
    }

    @Override
    public void notFound(String tried) {
        outcome.fail("no TCP connection to it on " + context.addressBook().hostOf(pe) + " could be made; tried " + tried
                + ". If it is running, check firewalls, btl_tcp_if_include and btl_tcp_port_range");
    }

    @Override
    public int ready() {
        TcpSocket open = socket;
        try {
            if (open != null && open.fill(verdict)) {
                judge(open);
            }
        } catch (IOException e) {
            hungUp();
        }
        return 1;
    }

    private void judge(TcpSocket open) {
        switch (context.handshake().readVerdict(pe, greeting, hello, verdict.array())) {
            case ACCEPTED -> {
                socket = null;
                outcome.connected(open);
            }
            case DUPLICATE -> hungUp();
            case FORGED -> {
                Object address = open.remote();
                cancel();
                outcome.fail("what listens in its place at " + address + " does not know the job's secret");
            }
        }
    }

    private void hungUp() {
        cancel();
        outcome.hungUp();
    }

    public void cancel() {
        race.cancel();
        if (socket != null) {
            context.poller().close(socket);
            socket = null;
        }
    }
}
