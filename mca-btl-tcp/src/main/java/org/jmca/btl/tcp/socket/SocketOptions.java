package org.jmca.btl.tcp.socket;

import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Locale;

/** Gives sockets the options that the parameters ask for. */
public record SocketOptions(Duration linkTimeout, String congestionControl) {
    /** As a congestion control: the host's own. */
    public static final String SYSTEM = "system";

    private static final int IPPROTO_TCP = 6;
    private static final int SOL_SOCKET = 1;
    private static final int SO_REUSEADDR = 2;
    private static final int SO_KEEPALIVE = 9;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_KEEPCNT = 6;
    private static final int TCP_SYNCNT = 7;
    private static final int TCP_CONGESTION = 13;

    /** The kernel doubles the pause after each SYN. With more than these, it would sleep through the end of an outage. */
    private static final int SYN_RETRIES = 2;

    /** Converts the parameter. Only trying a name tells whether the kernel has it, and lets this user choose it. */
    public static String parseCongestionControl(String text) {
        String name = text.toLowerCase(Locale.ROOT);
        if (name.equals(SYSTEM) || name.equals("auto")) {
            return SYSTEM;
        }
        try (TcpSocket trial = TcpSocket.open(InetAddress.getLoopbackAddress())) {
            setCongestionControl(trial, name);
            return name;
        } catch (SocketError e) {
            throw new IllegalArgumentException(
                    "the kernel refuses the congestion control " + name + " (" + e.getMessage()
                            + "); use system, or one that `sysctl net.ipv4.tcp_allowed_congestion_control` lists");
        }
    }

    /** Before it listens. The sockets that it accepts inherit the congestion control. */
    public void applyToListener(TcpSocket socket) throws SocketError {
        socket.setOption(SOL_SOCKET, SO_REUSEADDR, 1);
        setCongestionControl(socket, congestionControl);
    }

    /** Before it connects, since a socket that has once run BBR stays paced. */
    public void applyToCaller(TcpSocket socket) throws SocketError {
        setCongestionControl(socket, congestionControl);
        socket.setOption(IPPROTO_TCP, TCP_SYNCNT, SYN_RETRIES);
        applyToConnection(socket);
    }

    /** Has the kernel send at once, and give an idle connection up when the link timeout has passed. */
    public void applyToConnection(TcpSocket socket) throws SocketError {
        int seconds = (int) linkTimeout.toSeconds();
        int idle = seconds / 3;
        int interval = Math.max(1, seconds / 15);
        socket.setOption(IPPROTO_TCP, TCP_NODELAY, 1);
        socket.setOption(SOL_SOCKET, SO_KEEPALIVE, 1);
        socket.setOption(IPPROTO_TCP, TCP_KEEPIDLE, idle);
        socket.setOption(IPPROTO_TCP, TCP_KEEPINTVL, interval);
        socket.setOption(IPPROTO_TCP, TCP_KEEPCNT, (seconds - idle) / interval);
    }

    private static void setCongestionControl(TcpSocket socket, String name) throws SocketError {
        if (!name.equals(SYSTEM)) {
            try (Arena arena = Arena.ofConfined()) {
                socket.setOption(IPPROTO_TCP, TCP_CONGESTION, arena.allocateFrom(name));
            }
        }
    }
}
