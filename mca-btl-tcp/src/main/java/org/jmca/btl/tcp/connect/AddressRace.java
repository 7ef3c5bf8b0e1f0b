package org.jmca.btl.tcp.connect;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.socket.SocketError;
import org.jmca.btl.tcp.socket.SocketPoller;
import org.jmca.btl.tcp.socket.TcpSocket;
import org.jspecify.annotations.Nullable;

/**
 * Looks for an address at which a peer greets, and sends nothing. The next address is tried when one fails or is slow,
 * and the first greeting wins.
 *
 * <p>An address that is out of reach is tried again until the time is up, unless the peer's best address refuses: then
 * its host is up and the peer is gone. An address that connects and stays silent is waited for without limit, for as
 * long as its kernel answers keepalives: that is how a paused peer looks.
 */
final class AddressRace {
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long BACKOFF = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long SHORTEST_ATTEMPT = TimeUnit.SECONDS.toNanos(1);

    /** Told once, in progress context, unless the race is cancelled. */
    interface Outcome {
        void found(TcpSocket socket, byte[] greeting);

        /** Gets the addresses, in the order tried, each with what went wrong. */
        void notFound(String tried);
    }

    private final TcpContext context;
    private final int pe;
    private final List<PeerAddress> addresses;
    private final long deadline;
    private final Outcome outcome;
    private final List<Attempt> attempts = new ArrayList<>();
    private long lastEntry;
    private boolean bestRefused;
    private boolean over;

    AddressRace(TcpContext context, int pe, List<PeerAddress> addresses, long deadline, Outcome outcome) {
        this.context = context;
        this.pe = pe;
        this.addresses = addresses;
        this.deadline = deadline;
        this.outcome = outcome;
    }

    /** Starts the race, or goes on with it. */
    void tryNext() {
        if (attempts.size() < addresses.size()) {
            var attempt = new Attempt(addresses.get(attempts.size()));
            attempts.add(attempt);
            lastEntry = System.nanoTime();
            attempt.start();
        } else if (attempts.stream().allMatch(Attempt::hasGivenUp)) {
            over = true;
            outcome.notFound(attempts.stream()
                    .map(attempt -> attempt.address + " (" + attempt.failure + ")")
                    .collect(Collectors.joining(", ")));
        }
    }

    void tick(long now) {
        for (int i = 0; i < attempts.size() && !over; i++) {
            attempts.get(i).tick(now);
        }
        if (!over && now - lastEntry > HEAD_START) {
            tryNext();
        }
    }

    void cancel() {
        over = true;
        attempts.forEach(Attempt::close);
    }

    private final class Attempt implements SocketPoller.Handler {
        private final PeerAddress address;
        private final ByteBuffer greeting = ByteBuffer.allocate(Handshake.GREETING);
        private @Nullable TcpSocket socket;
        private @Nullable String failure;
        private boolean retry;

        /** When it last started or failed. */
        private long since;

        Attempt(PeerAddress address) {
            this.address = address;
        }

        void start() {
            since = System.nanoTime();
            greeting.clear();
            try {
                TcpSocket opened = TcpSocket.open(address.ip());
                socket = opened;
                context.options().applyToCaller(opened);
                opened.connect(address.ip(), address.port());
                context.poller().register(opened, this);
            } catch (SocketError e) {
                fail(e);
            }
        }

        @Override
        public int ready() {
            TcpSocket open = socket;
            try {
                if (open != null && open.fill(greeting)) {
                    greeted(open);
                }
            } catch (SocketError e) {
                fail(e);
            } catch (IOException hungUp) {
                fail(hungUp.getMessage(), true);
            }
            return 1;
        }

        private void greeted(TcpSocket winner) {
            if (!context.handshake().isGreetingOf(pe, greeting.array())) {
                fail("something else listens there", false);
                return;
            }
            socket = null;
            cancel();
            outcome.found(winner, greeting.array());
        }

        void tick(long now) {
            if (socket == null) {
                if (!hasGivenUp() && now - since > BACKOFF) {
                    start();
                }
            } else if (now - deadline > 0 && now - since > SHORTEST_ATTEMPT) {
                // This process may itself have been paused, so look before judging.
                int _ = ready();
                if (socket != null && socket.remote() == null) {
                    fail(Objects.requireNonNullElse(failure, "no answer"), false);
                }
            }
        }

        boolean hasGivenUp() {
            return socket == null && (!retry || bestRefused);
        }

        private void fail(SocketError e) {
            if (e.isShortage()) {
                cancel();
                context.job().fail("cannot open a TCP connection to PE " + pe + ": " + e.getMessage());
                outcome.notFound(address + " (" + e.getMessage() + ")");
                return;
            }
            bestRefused |= e.isRefusal() && address.equals(addresses.getFirst());
            fail(e.getMessage(), !e.isRefusal() && !e.isUnsupported());
        }

        private void fail(@Nullable String why, boolean mayPass) {
            close();
            failure = why;
            since = System.nanoTime();
            retry = mayPass && since - deadline < 0;
            tryNext();
        }

        void close() {
            if (socket != null) {
                context.poller().close(socket);
                socket = null;
            }
        }
    }
}
