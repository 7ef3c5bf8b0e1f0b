package org.jmca.btl.tcp;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;

/** A listening socket on one address of this host. */
record Listener(ServerSocketChannel socket, LocalAddress local, int port) {
    /** The kernel lowers it to net.core.somaxconn. While this PE is paused, all that call it wait in this queue. */
    private static final int BACKLOG = 65_535;

    /** Listens on the first free port of the range. */
    static Listener open(LocalAddress local, PortRange ports) throws IOException {
        for (int port = ports.first(); ; port++) {
            try {
                return open(local, port);
            } catch (BindException taken) {
                if (port == ports.last()) {
                    throw taken;
                }
            }
        }
    }

    private static Listener open(LocalAddress local, int port) throws IOException {
        ServerSocketChannel socket = ServerSocketChannel.open(Sockets.familyOf(local.ip()));
        try {
            socket.bind(new InetSocketAddress(local.ip(), port), BACKLOG);
            return new Listener(socket, local, ((InetSocketAddress) socket.getLocalAddress()).getPort());
        } catch (IOException e) {
            Sockets.close(socket);
            throw e;
        }
    }

    PeerAddress address() {
        return new PeerAddress(local.ip(), port, local.bridge());
    }
}
