package org.jmca.pmi.tcp;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jmca.pmi.tcp.Message.Kind;
import org.jspecify.annotations.Nullable;

/**
 * One round of calls to PE 0. It connects to all its addresses at once, but says hello on one at a time: two hellos
 * would look like two PEs with one number.
 */
final class Dialer {
    /** After this a new call does better than the kernel, which keeps doubling its pause between SYNs. */
    private static final Duration GREETING_PATIENCE = Duration.ofSeconds(5);

    /** What became of a round. */
    sealed interface Outcome {}

    /** The job's coordinator has answered. Whoever takes the link calls {@link Link#trust} before it returns. */
    record Answered(Link link, Seal incoming, Seal outgoing, Message answer) implements Outcome {}

    /**
     * No address led to a coordinator with this secret.
     *
     * @param why what happened at each address
     * @param wrongSecret whether one is waiting for PEs with another secret
     * @param allRefused whether nothing listens at any
     */
    record Unanswered(String why, boolean wrongSecret, boolean allRefused) implements Outcome {}

    private final EventLoop loop;
    private final Secret secret;
    private final int pe;
    private final int nPes;
    private final Consumer<Outcome> onOutcome;
    private final List<Call> open = new ArrayList<>();
    private final Queue<Call> greeted = new ArrayDeque<>();
    private final List<String> failures = new ArrayList<>();
    private boolean wrongSecret;
    private boolean allRefused = true;

    Dialer(EventLoop loop, Secret secret, int pe, int nPes, Consumer<Outcome> onOutcome) {
        this.loop = loop;
        this.secret = secret;
        this.pe = pe;
        this.nPes = nPes;
        this.onOutcome = onOutcome;
    }

    void call(List<InetSocketAddress> addresses) {
        addresses.forEach(address -> open.add(new Call(address)));
        List.copyOf(open).forEach(Call::start);
    }

    static String describe(InetSocketAddress address) {
        String ip = address.getAddress().getHostAddress();
        return (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + address.getPort();
    }

    private final class Call implements Link.Handler {
        private final InetSocketAddress address;
        private final byte[] nonce = secret.nonce();
        private @Nullable Link link;
        private byte[] coordinatorNonce = {};
        private @Nullable Seal outgoing;

        Call(InetSocketAddress address) {
            this.address = address;
        }

        void start() {
            try {
                Link opened = new Link(loop, SocketChannel.open(), this);
                link = opened;
                loop.schedule(GREETING_PATIENCE, () -> {
                    if (coordinatorNonce.length == 0) {
                        opened.end(new IOException("no answer"));
                    }
                });
                opened.connect(address);
            } catch (IOException | IllegalArgumentException e) {
                // The second is for IPv6 in a JVM that has it switched off.
                close();
                failed(e);
            }
        }

        @Override
        public void frame(Link from, byte[] frame) throws IOException {
            if (outgoing != null) {
                takeAnswer(from, outgoing, frame);
                return;
            }
            if (frame.length != Long.BYTES + Secret.NONCE
                    || ByteBuffer.wrap(frame).getLong() != Secret.MAGIC
                    || coordinatorNonce.length > 0) {
                throw new ProtocolException("what answers there is not PE 0 of a job of this version of JMCA");
            }
            coordinatorNonce = Arrays.copyOfRange(frame, Long.BYTES, frame.length);
            greeted.add(this);
            greeted.element().sayHello();
        }

        private void sayHello() {
            if (outgoing == null && link != null) {
                outgoing = secret.toCoordinator(coordinatorNonce, nonce);
                boolean byLoopback = address.getAddress().isLoopbackAddress();
                byte[] join = outgoing.seal(new Message(Kind.JOIN, pe, nPes, byLoopback, List.of()).encode());
                link.send(ByteBuffer.allocate(nonce.length + join.length)
                        .put(nonce)
                        .put(join)
                        .array());
            }
        }

        private void takeAnswer(Link from, Seal toCoordinator, byte[] frame) throws IOException {
            if (frame.length == 1) {
                wrongSecret |= frame[0] == Secret.WRONG_SECRET;
                throw new IOException("the job there has another secret");
            }
            Seal incoming = secret.toCaller(coordinatorNonce, nonce);
            Message answer = Message.decode(incoming.open(frame));
            open.remove(this);
            open.forEach(Call::close);
            onOutcome.accept(new Answered(from, incoming, toCoordinator, answer));
        }

        private void close() {
            if (link != null) {
                link.close();
            }
        }

        @Override
        public void ended(Link from, IOException why) {
            failed(why);
        }

        private void failed(Exception why) {
            String reason = why.getMessage() == null ? why.toString() : why.getMessage();
            failures.add(describe(address) + ": " + reason);
            allRefused &= why instanceof ConnectException;
            open.remove(this);
            greeted.remove(this);
            if (!greeted.isEmpty()) {
                greeted.element().sayHello();
            } else if (open.isEmpty()) {
                onOutcome.accept(new Unanswered(String.join("; ", failures), wrongSecret, allRefused));
            }
        }
    }
}
