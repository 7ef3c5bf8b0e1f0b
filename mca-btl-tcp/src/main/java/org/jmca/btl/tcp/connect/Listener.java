package org.jmca.btl.tcp.connect;

import org.jmca.btl.tcp.address.LocalAddress;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.btl.tcp.address.PortRange;
import org.jmca.btl.tcp.socket.SocketError;
import org.jmca.btl.tcp.socket.SocketOptions;
import org.jmca.btl.tcp.socket.TcpSocket;

/** A listening socket on one address of this host. */
public record Listener(TcpSocket socket, LocalAddress local, int port) {
    /** Listens on the first free port of the range. */
    public static Listener open(LocalAddress local, PortRange ports, SocketOptions options) throws SocketError {
        for (int port = ports.first(); ; port++) {
            TcpSocket socket = TcpSocket.open(local.ip());
            try {
                options.applyToListener(socket);
                return new Listener(socket, local, socket.listen(local.ip(), port));
            } catch (SocketError e) {
                socket.close();
                if (!e.isPortTaken() || port == ports.last()) {
                    throw e;
                }
            }
        }
    }

    public PeerAddress address() {
        return new PeerAddress(local.ip(), port, local.bridge());
    }
}
