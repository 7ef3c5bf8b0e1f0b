package org.jmca.btl.tcp.connect;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.socket.TcpSocket;
import org.jspecify.annotations.Nullable;

/**
 * Notices a cut link under a connection that has data in flight, where the kernel sends no keepalives and retries for a
 * quarter of an hour. TCP_USER_TIMEOUT would shorten that, but it also ends a connection to a paused peer whose buffers
 * are full.
 *
 * <p>So when a peer that was written to falls silent, this knocks at its port with a second connection. A running peer
 * greets, and a paused peer's kernel takes the connection and answers its keepalives. Only a cut link does neither.
 */
public final class PathCheck implements AddressRace.Outcome {
    private final TcpContext context;
    private final int pe;
    private final @Nullable InetAddress remote;
    private final Consumer<String> cut;
    private final long timeout;
    private long lastSign = System.nanoTime();
    private boolean unconfirmed = true;
    private boolean knocking;
    private long deadline;
    private @Nullable AddressRace knock;
    private @Nullable CompletableFuture<List<PeerAddress>> addresses;

    public PathCheck(TcpContext context, int pe, TcpSocket socket, Consumer<String> cut) {
        this.context = context;
        this.pe = pe;
        InetSocketAddress otherEnd = socket.remote();
        this.remote = otherEnd == null ? null : otherEnd.getAddress();
        this.cut = cut;
        this.timeout = context.linkTimeoutNanos();
    }

    /** Takes whether anything came from the peer since the last tick, and whether anything was on its way there. */
    public void tick(long now, boolean heard, boolean wrote) {
        unconfirmed |= wrote;
        if (heard) {
            unconfirmed |= knocking;
            cancel();
            lastSign = now;
        } else if (knock != null) {
            knock.tick(now);
        } else if (knocking) {
            knock();
        } else if (unconfirmed && now - lastSign >= timeout / 3) {
            unconfirmed = false;
            knocking = true;
            deadline = now + timeout - timeout / 3;
            knock();
        }
    }

    private void knock() {
        if (addresses == null) {
            addresses = context.addressBook().lookUp(pe);
        }
        if (!addresses.isDone()) {
            return;
        }
        List<PeerAddress> all = AddressBook.resultOf(addresses);
        List<PeerAddress> inUse =
                all.stream().filter(address -> address.ip().equals(remote)).toList();
        knock = new AddressRace(context, pe, inUse.isEmpty() ? all : inUse, deadline, this);
        knock.tryNext();
    }

    @Override
    public void found(TcpSocket socket, byte[] greeting) {
        context.poller().close(socket);
        cancel();
        lastSign = System.nanoTime();
    }

    @Override
    public void notFound(String tried) {
        knock = null;
        if (System.nanoTime() - deadline >= 0) {
            cut.accept("its host " + context.addressBook().hostOf(pe) + " has been out of reach for "
                    + TimeUnit.NANOSECONDS.toSeconds(timeout) + " s (btl_tcp_link_timeout); tried " + tried);
        }
    }

    public void cancel() {
        knocking = false;
        if (knock != null) {
            knock.cancel();
            knock = null;
        }
    }
}
