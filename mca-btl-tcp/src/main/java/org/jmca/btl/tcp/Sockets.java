package org.jmca.btl.tcp;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import jdk.net.ExtendedSocketOptions;

/** What all of this transport's sockets have in common. */
final class Sockets {
    private Sockets() {}

    static ProtocolFamily familyOf(InetAddress ip) {
        return ip instanceof Inet6Address ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    }

    /** Makes it non-blocking, which also keeps interrupts from closing it, and has the kernel watch it while idle. */
    static void configure(SocketChannel socket, Duration linkTimeout) throws IOException {
        int seconds = (int) linkTimeout.toSeconds();
        int idle = seconds / 3;
        int interval = Math.max(1, seconds / 15);
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, idle);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, interval);
        socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, (seconds - idle) / interval);
    }

    /** Reads what has come of a message of the handshake, and nothing beyond. Returns whether it is whole. */
    static boolean fill(SocketChannel socket, ByteBuffer message) throws IOException {
        if (socket.read(message) < 0) {
            throw new EOFException("closed by the other side");
        }
        return !message.hasRemaining();
    }

    /** Writes a message of the handshake. A new socket has room for it. */
    static void write(SocketChannel socket, byte[] message) throws IOException {
        if (socket.write(ByteBuffer.wrap(message)) != message.length) {
            throw new IOException("the kernel has no room for a handshake");
        }
    }

    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The descriptor is gone all the same.
        }
    }

    static String describe(Exception e) {
        return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
    }
}
