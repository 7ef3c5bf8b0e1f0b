package org.jmca.btl.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.IntFunction;
import org.jmca.component.Log;

/**
 * Greets whoever connects, and hands on those that prove to be peers. Until then a visitor costs a descriptor and a
 * hello's bytes, for a limited time, and the oldest makes way for the newest. A peer that is dropped calls again.
 */
final class Acceptor {
    private static final int SPARE_PLACES = 128;
    private static final int ACCEPTS_PER_POLL = 16;

    private final Station station;
    private final IntFunction<Link> links;
    private final SequencedSet<Visitor> visitors = new LinkedHashSet<>();

    Acceptor(Station station, IntFunction<Link> links) {
        this.station = station;
        this.links = links;
    }

    void start(List<Listener> listeners) throws IOException {
        for (Listener listener : listeners) {
            listener.socket().configureBlocking(false);
            station.poller().register(listener.socket(), SelectionKey.OP_ACCEPT, () -> accept(listener));
        }
    }

    private int accept(Listener listener) {
        int count = 0;
        try {
            for (SocketChannel socket;
                    count < ACCEPTS_PER_POLL && (socket = listener.socket().accept()) != null;
                    count++) {
                greet(socket);
            }
        } catch (IOException e) {
            if (visitors.isEmpty()) {
                station.poller().close(listener.socket());
                station.job().fail("cannot accept a TCP connection: " + Sockets.describe(e) + "; check ulimit -n");
            } else {
                visitors.getFirst().drop("its descriptor is needed");
            }
        }
        return count;
    }

    private void greet(SocketChannel socket) {
        if (visitors.size() >= SPARE_PLACES + station.job().nPes()) {
            visitors.getFirst().drop("too many others have come since");
        }
        var visitor = new Visitor(socket);
        visitors.add(visitor);
        try {
            Sockets.configure(socket, station.settings().linkTimeout());
            Sockets.write(socket, visitor.greeting);
            station.poller().register(socket, SelectionKey.OP_READ, visitor);
        } catch (IOException e) {
            visitor.drop(Sockets.describe(e));
        }
    }

    void tick(long now) {
        long patience = station.settings().linkTimeout().toNanos() / 3;
        while (!visitors.isEmpty() && now - visitors.getFirst().arrived > patience) {
            visitors.getFirst().drop("it is silent");
        }
    }

    void close() {
        while (!visitors.isEmpty()) {
            visitors.getFirst().drop("this PE is closing");
        }
    }

    private final class Visitor implements Poller.Handler {
        private final SocketChannel socket;
        private final long arrived = System.nanoTime();
        private final byte[] greeting = station.handshake().greeting();
        private final ByteBuffer hello = ByteBuffer.allocate(Handshake.HELLO);

        Visitor(SocketChannel socket) {
            this.socket = socket;
        }

        @Override
        public int ready() {
            try {
                if (visitors.contains(this) && Sockets.fill(socket, hello)) {
                    judge();
                }
            } catch (IOException e) {
                drop(Sockets.describe(e));
            }
            return 1;
        }

        private void judge() throws IOException {
            int pe = station.handshake().callerOf(greeting, hello.array());
            if (!station.directory().isPeer(pe)) {
                drop("it does not know the job's secret");
                return;
            }
            Link link = links.apply(pe);
            boolean accepted = link.takesCall();
            Sockets.write(socket, station.handshake().verdict(accepted, greeting, hello.array()));
            if (accepted) {
                visitors.remove(this);
                link.connected(socket);
            } else {
                drop("PE " + pe + " has another");
            }
        }

        void drop(String why) {
            if (station.log().enabled(Log.INFO)) {
                Object from = socket.socket().getRemoteSocketAddress();
                station.log().log(Log.INFO, "dropped the connection from " + from + ": " + why);
            }
            visitors.remove(this);
            station.poller().close(socket);
        }
    }
}
