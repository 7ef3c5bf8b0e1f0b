package org.jmca.btl.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jmca.component.Log;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Receiver;
import org.jspecify.annotations.Nullable;

/** The one connection to a peer, from the first call to its loss. All but its {@link Sender} is for progress context. */
final class Link implements Call.Outcome, Poller.Handler {
    private static final int DISCARD_SIZE = 64 << 10;
    private static final int DISCARD_READS = 64;

    private final Station station;
    private final int pe;
    private final Receiver receiver;
    private final List<Link> connectedLinks;
    private final Sender sender;
    private boolean wanted;
    private boolean ended;
    private boolean heard;
    private @Nullable Call call;
    private @Nullable PathCheck check;
    private @Nullable SocketChannel socket;
    private @Nullable ByteStream stream;
    private @Nullable FrameReader reader;

    /** Makes one that is in {@code connectedLinks} for as long as it is connected. */
    Link(Station station, int pe, Receiver receiver, Agenda agenda, List<Link> connectedLinks) {
        this.station = station;
        this.pe = pe;
        this.receiver = receiver;
        this.connectedLinks = connectedLinks;
        this.sender = new Sender(this, station, agenda);
    }

    Sender sender() {
        return sender;
    }

    void connect() {
        if (!wanted) {
            wanted = true;
            callIfNeeded();
        }
    }

    private void callIfNeeded() {
        if (wanted && socket == null && call == null && !ended && sender.failure() == null) {
            call = new Call(station, pe, this);
            call.start();
        }
    }

    /**
     * Whether to accept the peer's hello. If both hellos are on their way, each side sees that, and the lower PE's
     * wins. A call that has not got that far is given up without harm.
     */
    boolean takesCall() {
        boolean crossed = call != null && call.awaitingVerdict() != null;
        return socket == null && !ended && !(crossed && station.job().myPe() < pe);
    }

    @Override
    public void connected(SocketChannel connection) {
        stopCalling();
        socket = connection;
        reader = new FrameReader(pe, sender.maxPayload(), receiver, sender);
        check = new PathCheck(station, pe, connection, this::fail);
        connectedLinks.add(this);
        if (station.log().enabled(Log.INFO)) {
            Object address = connection.socket().getRemoteSocketAddress();
            station.log().log(Log.INFO, "connected to PE " + pe + " at " + address);
        }
        try {
            stream = new SocketStream(connection, station);
            sender.attach(stream, station.poller().register(connection, SelectionKey.OP_READ, this));
        } catch (IOException e) {
            fail(describeLoss(e));
        }
    }

    /** The next tick calls again, unless the peer's call has come by then. */
    @Override
    public void hungUp() {
        stopCalling();
    }

    private void stopCalling() {
        if (call != null) {
            call.cancel();
            call = null;
        }
        if (check != null) {
            check.cancel();
            check = null;
        }
    }

    /** Refuses messages from now on. {@link #settle} follows. */
    @Override
    public void fail(String how) {
        stopCalling();
        sender.refuse(how);
    }

    /** Starts sending, and returns whether the next poll must {@link #settle}. */
    boolean flush() {
        connect();
        return sender.flush();
    }

    /** Runs completions. After a failure it delivers what is left to read, and only then reports the loss. */
    int settle() {
        int work = 0;
        for (Completion returned; (returned = sender.nextReturned()) != null; work++) {
            returned.complete(0);
        }
        String failure = sender.failure();
        if (failure != null && !ended) {
            do {
                work++;
            } while (read() > 0);
            end();
            station.job().peerFailed(pe, failure);
        }
        return work;
    }

    @Override
    public int ready() {
        return (sender.isBlocked() && sender.resume() ? 1 : 0) + read();
    }

    private int read() {
        if (stream == null || reader == null) {
            return 0;
        }
        try {
            if (reader.read(stream) == 0) {
                return 0;
            }
            heard = true;
        } catch (IOException e) {
            reader = null;
            fail(describeLoss(e));
        }
        return 1;
    }

    /** For any thread. */
    String describeLoss(IOException e) {
        String host = station.directory().hostOf(pe);
        return switch (e) {
            case EOFException _ -> "its TCP connection from " + host + " has closed";
            case ProtocolException _ -> "it has sent corrupt data over TCP: " + e.getMessage();
            default -> "the TCP connection to it on " + host + " broke: " + Sockets.describe(e);
        };
    }

    void tick(long now) {
        if (call != null) {
            call.tick(now);
        } else {
            callIfNeeded();
        }
        SocketChannel halfOpen = call == null ? null : call.awaitingVerdict();
        if (check == null && halfOpen != null) {
            check = new PathCheck(station, pe, halfOpen, this::fail);
        }
        if (check != null) {
            check.tick(now, heard, sender.takeWrote());
            heard = false;
        }
    }

    private void end() {
        ended = true;
        stopCalling();
        if (socket != null) {
            connectedLinks.remove(this);
            station.poller().close(socket);
            socket = null;
            stream = null;
            reader = null;
        }
    }

    void close() {
        sender.close();
        if (socket != null) {
            discardInput(socket);
        }
        end();
    }

    /** Closing with unread input would reset the connection, and drop what the kernel has yet to send. */
    private static void discardInput(SocketChannel socket) {
        ByteBuffer waste = ByteBuffer.allocate(DISCARD_SIZE);
        try {
            for (int reads = 0; reads < DISCARD_READS && socket.read(waste) > 0; reads++) {
                waste.clear();
            }
        } catch (IOException ignored) {
            // It has been reset already.
        }
    }
}
