package org.jmca.btl.tcp;

import java.net.InetAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Notices a cut link under a connection that has data in flight, where the kernel sends no keepalives and retries for a
 * quarter of an hour. TCP_USER_TIMEOUT would shorten that, but it also ends a connection to a paused peer whose buffers
 * are full.
 *
 * <p>So when a peer that was written to falls silent, this knocks at its port with a second connection. A running peer
 * greets, and a paused peer's kernel takes the connection and answers its keepalives. Only a cut link does neither.
 */
final class PathCheck implements Search.Outcome {
    private static final long SHORTEST_KNOCK = TimeUnit.SECONDS.toNanos(1);

    private final Station station;
    private final int pe;
    private final InetAddress remote;
    private final Consumer<String> cut;
    private final long timeout;
    private long lastSign = System.nanoTime();
    private boolean unconfirmed = true;
    private boolean knocking;
    private long deadline;
    private @Nullable Search knock;

    PathCheck(Station station, int pe, SocketChannel socket, Consumer<String> cut) {
        this.station = station;
        this.pe = pe;
        this.remote = socket.socket().getInetAddress();
        this.cut = cut;
        this.timeout = station.settings().linkTimeout().toNanos();
    }

    /** Takes whether anything came from the peer since the last tick, and whether anything was on its way there. */
    void tick(long now, boolean heard, boolean wrote) {
        unconfirmed |= wrote;
        if (heard) {
            unconfirmed |= knocking;
            cancel();
            lastSign = now;
        } else if (knock != null) {
            knock.tick(now);
        } else if (knocking) {
            knock(now);
        } else if (unconfirmed && now - lastSign >= timeout / 3) {
            unconfirmed = false;
            knocking = true;
            deadline = now + timeout - timeout / 3;
            knock(now);
        }
    }

    private void knock(long now) {
        List<PeerAddress> all = station.directory().addressesOf(pe);
        List<PeerAddress> inUse =
                all.stream().filter(address -> address.ip().equals(remote)).toList();
        knock = new Search(station, pe, inUse.isEmpty() ? all : inUse, Math.max(SHORTEST_KNOCK, deadline - now), this);
        knock.tryNext();
    }

    @Override
    public void found(SocketChannel socket, byte[] greeting) {
        station.poller().close(socket);
        cancel();
        lastSign = System.nanoTime();
    }

    @Override
    public void notFound(String tried) {
        knock = null;
        if (System.nanoTime() - deadline >= 0) {
            cut.accept("its host " + station.directory().hostOf(pe) + " has been out of reach for "
                    + TimeUnit.NANOSECONDS.toSeconds(timeout) + " s (btl_tcp_link_timeout); tried " + tried);
        }
    }

    void cancel() {
        knocking = false;
        if (knock != null) {
            knock.cancel();
            knock = null;
        }
    }
}
