package org.jmca.pmi.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** A connection that carries frames, each a length and that many bytes, and never blocks. For the loop's thread. */
final class Link {
    /** Until it has proved that it knows the secret, the other end can make this one hold no more than this. */
    private static final int LONGEST_HANDSHAKE = 1 << 10;

    private static final int LONGEST_FRAME = 1 << 30;

    // A silent host is given up after 10 + 4 * 5 seconds.
    private static final int KEEPALIVE_IDLE = 10;
    private static final int KEEPALIVE_INTERVAL = 5;
    private static final int KEEPALIVE_PROBES = 4;

    /** What is told of a link's frames and of its end. */
    interface Handler {
        /** An exception ends the link. */
        void frame(Link link, byte[] frame) throws IOException;

        /** The link has been closed, other than by {@link Link#close}. */
        void ended(Link link, IOException why);
    }

    private final SocketChannel channel;
    private final SelectionKey key;
    private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
    private final Queue<byte[]> unsent = new ArrayDeque<>();
    private Handler handler;
    private @Nullable ByteBuffer reading;
    private ByteBuffer writing = ByteBuffer.allocate(0);
    private @Nullable Seal incoming;
    private @Nullable Seal outgoing;

    /** Not the channel's state: NIO closes a channel itself when it cannot connect. */
    private boolean closed;

    /** Takes over a channel, and closes it if that fails. */
    Link(EventLoop loop, SocketChannel channel, Handler handler) throws IOException {
        this.channel = channel;
        this.handler = handler;
        try {
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
            channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEPALIVE_IDLE);
            channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEPALIVE_INTERVAL);
            channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, KEEPALIVE_PROBES);
            this.key = loop.register(channel, SelectionKey.OP_READ, this::ready);
        } catch (IOException e) {
            EventLoop.closeQuietly(channel);
            throw e;
        }
    }

    /** Starts to connect. The handler learns of a failure, perhaps before this returns. */
    void connect(InetSocketAddress address) {
        try {
            // The kernel may give this socket the very port that PE 0 is about to listen on.
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            if (channel.connect(address)) {
                connected();
            } else {
                key.interestOps(SelectionKey.OP_CONNECT);
            }
        } catch (IOException e) {
            end(e);
        }
    }

    /** From now on frames are sealed both ways, and go to another handler. */
    void trust(Seal in, Seal out, Handler next) {
        incoming = in;
        outgoing = out;
        handler = next;
    }

    void send(Message message) {
        send(message.encode());
    }

    /** The array may be shared among links: it is sealed into a copy only when its turn comes. */
    void send(byte[] frame) {
        unsent.add(frame);
        write();
    }

    /** Once the job runs, its transports decide how long a host may be out of reach. */
    void stopProbing() {
        try {
            channel.setOption(StandardSocketOptions.SO_KEEPALIVE, false);
        } catch (IOException closed) {
            // Then it does not probe.
        }
    }

    void close() {
        closed = true;
        EventLoop.closeQuietly(channel);
    }

    /** Closes, and tells the handler why. */
    void end(IOException why) {
        if (!closed) {
            close();
            handler.ended(this, why);
        }
    }

    private void ready() {
        try {
            if (channel.isConnectionPending()) {
                if (channel.finishConnect()) {
                    connected();
                }
                return;
            }
            write();
            read();
        } catch (IOException e) {
            end(e);
        }
    }

    private void connected() throws IOException {
        // TCP lets a socket that was given the port that it calls connect to itself.
        if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
            throw new IOException("Connection refused");
        }
        key.interestOps(SelectionKey.OP_READ);
    }

    private void read() throws IOException {
        while (!closed && fill(header)) {
            ByteBuffer body = reading != null ? reading : ByteBuffer.allocate(checkedLength());
            reading = body;
            if (!fill(body)) {
                return;
            }
            reading = null;
            header.clear();
            handler.frame(this, incoming == null ? body.array() : incoming.open(body.array()));
        }
    }

    private int checkedLength() throws ProtocolException {
        int length = header.getInt(0);
        if (length < 1 || length > (incoming == null ? LONGEST_HANDSHAKE : LONGEST_FRAME)) {
            throw new ProtocolException("what answers there is not PE 0 of a JMCA job");
        }
        return length;
    }

    private boolean fill(ByteBuffer buffer) throws IOException {
        if (buffer.hasRemaining() && channel.read(buffer) < 0) {
            throw new EOFException("closed by the other side");
        }
        return !buffer.hasRemaining();
    }

    private void write() {
        try {
            while (writing.hasRemaining() || takeNext()) {
                if (channel.write(writing) == 0) {
                    break;
                }
            }
        } catch (IOException broken) {
            // Reading finds that out too, but first delivers what has arrived, which may say why the peer left.
            unsent.clear();
            writing = ByteBuffer.allocate(0);
        }
        if (key.isValid()) {
            key.interestOps(SelectionKey.OP_READ | (writing.hasRemaining() ? SelectionKey.OP_WRITE : 0));
        }
    }

    private boolean takeNext() {
        byte[] frame = unsent.poll();
        if (frame == null) {
            writing = ByteBuffer.allocate(0);
            return false;
        }
        byte[] body = outgoing == null ? frame : outgoing.seal(frame);
        writing = ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .flip();
        return true;
    }
}
