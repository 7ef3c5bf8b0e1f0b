package org.jmca.btl.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Looks for an address at which a peer greets, and sends nothing. The next address is tried when one fails or is slow,
 * and the first greeting wins. An address that connects and stays silent is waited for without limit, for as long as
 * its kernel answers keepalives: that is how a paused peer looks.
 */
final class Search {
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(500);

    /** Told once, in progress context, unless the search is cancelled. */
    interface Outcome {
        void found(SocketChannel socket, byte[] greeting);

        /** Gets the addresses, in the order tried, each with what went wrong. */
        void notFound(String tried);
    }

    private final Station station;
    private final int pe;
    private final List<PeerAddress> addresses;
    private final long connectTimeoutNanos;
    private final Outcome outcome;
    private final List<Attempt> attempts = new ArrayList<>();
    private boolean over;

    Search(Station station, int pe, List<PeerAddress> addresses, long connectTimeoutNanos, Outcome outcome) {
        this.station = station;
        this.pe = pe;
        this.addresses = addresses;
        this.connectTimeoutNanos = connectTimeoutNanos;
        this.outcome = outcome;
    }

    /** Starts the search, or goes on with it. */
    void tryNext() {
        if (attempts.size() < addresses.size()) {
            var attempt = new Attempt(addresses.get(attempts.size()));
            attempts.add(attempt);
            attempt.start();
        } else if (attempts.stream().allMatch(attempt -> attempt.failure != null)) {
            over = true;
            outcome.notFound(attempts.stream()
                    .map(attempt -> attempt.address + " (" + attempt.failure + ")")
                    .collect(Collectors.joining(", ")));
        }
    }

    void tick(long now) {
        for (Attempt attempt : List.copyOf(attempts)) {
            attempt.tick(now);
        }
        if (!over && now - attempts.getLast().started > HEAD_START) {
            tryNext();
        }
    }

    void cancel() {
        over = true;
        attempts.forEach(Attempt::close);
    }

    private final class Attempt implements Poller.Handler {
        private final PeerAddress address;
        private final long started = System.nanoTime();
        private final ByteBuffer greeting = ByteBuffer.allocate(Handshake.GREETING);
        private @Nullable SocketChannel socket;
        private @Nullable String failure;

        Attempt(PeerAddress address) {
            this.address = address;
        }

        void start() {
            try {
                SocketChannel opened = SocketChannel.open(Sockets.familyOf(address.ip()));
                socket = opened;
                Sockets.configure(opened, station.settings().linkTimeout());
                station.congestion().apply(opened);
                boolean connected = opened.connect(address.socketAddress());
                station.poller().register(opened, connected ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, this);
            } catch (IOException | UnsupportedOperationException e) {
                fail(Sockets.describe(e));
            }
        }

        @Override
        public int ready() {
            SocketChannel open = socket;
            try {
                if (open != null && finishConnect(open) && Sockets.fill(open, greeting)) {
                    greeted();
                }
            } catch (IOException e) {
                fail(Sockets.describe(e));
            }
            return 1;
        }

        private boolean finishConnect(SocketChannel open) throws IOException {
            if (open.isConnectionPending() && open.finishConnect()) {
                station.poller().register(open, SelectionKey.OP_READ, this);
            }
            return open.isConnected();
        }

        private void greeted() {
            if (!station.handshake().isGreetingOf(pe, greeting.array())) {
                fail("something else listens there");
                return;
            }
            SocketChannel winner = Objects.requireNonNull(socket);
            socket = null;
            cancel();
            outcome.found(winner, greeting.array());
        }

        void tick(long now) {
            if (now - started > connectTimeoutNanos) {
                // This process may itself have been paused, so look before judging.
                int _ = ready();
                if (socket != null && !socket.isConnected()) {
                    fail("no answer");
                }
            }
        }

        private void fail(String why) {
            failure = why;
            close();
            tryNext();
        }

        void close() {
            if (socket != null) {
                station.poller().close(socket);
                socket = null;
            }
        }
    }
}
