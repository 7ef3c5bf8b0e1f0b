package org.jmca.pmi.tcp;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * PE 0's listening sockets. It hands the coordinator those callers that prove that they know the secret. The others get
 * a bounded share of its descriptors and memory for a bounded time, and a PE that is dropped among them calls again.
 */
final class Acceptor implements Link.Handler {
    /** The kernel lowers it to net.core.somaxconn. */
    private static final int BACKLOG = 65_535;

    private static final int SPARE_CALLERS = 128;
    private static final int ACCEPTS_IN_A_ROW = 32;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final EventLoop loop;
    private final Secret secret;
    private final Coordinator coordinator;
    private final int mostUnproven;
    private final List<ServerSocketChannel> listeners = new ArrayList<>();
    private final SequencedMap<Link, Greeted> unproven = new LinkedHashMap<>();
    private boolean sweeping;
    private int wrongSecrets;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Greeted(byte[] nonce, long when) {}

    Acceptor(EventLoop loop, Secret secret, Coordinator coordinator, int nPes) {
        this.loop = loop;
        this.secret = secret;
        this.coordinator = coordinator;
        this.mostUnproven = nPes + SPARE_CALLERS;
    }

    /** Returns the port, which the kernel chooses if it is 0. */
    int listen(InetSocketAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open();
        try {
            listener.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            listener.bind(address, BACKLOG).configureBlocking(false);
            loop.register(listener, SelectionKey.OP_ACCEPT, () -> accept(listener));
            listeners.add(listener);
            return ((InetSocketAddress) listener.getLocalAddress()).getPort();
        } catch (IOException | RuntimeException e) {
            EventLoop.closeQuietly(listener);
            throw e instanceof IOException refusal ? refusal : new IOException(e.toString(), e);
        }
    }

    /** How many callers have spoken this protocol with another secret. */
    int wrongSecrets() {
        return wrongSecrets;
    }

    /** Frees the ports at once, and drops the callers that are not in. */
    void close() {
        listeners.forEach(EventLoop::closeQuietly);
        listeners.clear();
        while (!unproven.isEmpty()) {
            dropOldest();
        }
        loop.releaseClosed();
    }

    private void accept(ServerSocketChannel listener) {
        try {
            SocketChannel channel;
            for (int i = 0; i < ACCEPTS_IN_A_ROW && (channel = listener.accept()) != null; i++) {
                greet(channel);
            }
        } catch (IOException e) {
            if (unproven.isEmpty()) {
                coordinator.cannotAccept(e);
            } else {
                dropOldest();
            }
        }
    }

    private void greet(SocketChannel channel) {
        if (unproven.size() >= mostUnproven) {
            dropOldest();
        }
        try {
            Link link = new Link(loop, channel, this);
            byte[] nonce = secret.nonce();
            unproven.put(link, new Greeted(nonce, loop.now()));
            link.send(ByteBuffer.allocate(Long.BYTES + nonce.length)
                    .putLong(Secret.MAGIC)
                    .put(nonce)
                    .array());
            sweepLater();
        } catch (IOException callerGone) {
            // A PE would call again.
        }
    }

    private void sweepLater() {
        if (!sweeping && !unproven.isEmpty()) {
            sweeping = true;
            loop.schedule(PATIENCE, this::sweep);
        }
    }

    private void sweep() {
        sweeping = false;
        while (!unproven.isEmpty()
                && loop.now() - unproven.firstEntry().getValue().when() >= PATIENCE.toNanos()) {
            dropOldest();
        }
        sweepLater();
    }

    private void dropOldest() {
        unproven.pollFirstEntry().getKey().close();
    }

    @Override
    public void frame(Link link, byte[] hello) throws IOException {
        Greeted greeted = unproven.remove(link);
        if (greeted == null || hello.length <= Secret.NONCE) {
            throw new ProtocolException("no hello");
        }
        byte[] nonce = Arrays.copyOf(hello, Secret.NONCE);
        Seal incoming = secret.toCoordinator(greeted.nonce(), nonce);
        byte[] join;
        try {
            join = incoming.open(Arrays.copyOfRange(hello, Secret.NONCE, hello.length));
        } catch (IOException wrongSecret) {
            wrongSecrets++;
            link.send(new byte[] {coordinator.hasStarted() ? Secret.OTHER_JOB : Secret.WRONG_SECRET});
            throw wrongSecret;
        }
        link.trust(incoming, secret.toCaller(greeted.nonce(), nonce), coordinator);
        coordinator.admit(link, Message.decode(join));
    }

    @Override
    public void ended(Link link, IOException why) {
        unproven.remove(link);
    }
}
