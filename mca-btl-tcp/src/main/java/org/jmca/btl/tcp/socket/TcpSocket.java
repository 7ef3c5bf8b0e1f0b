package org.jmca.btl.tcp.socket;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.jmca.btl.tcp.socket.SocketError.check;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking socket of the C library's, with the calls that set a connection up. NIO's sockets would copy Java
 * arrays. No call may overlap or follow {@link #close}, since the kernel gives the descriptor's number to the next file.
 */
public final class TcpSocket implements AutoCloseable {
    static final NativeFunction SEND = NativeFunction.ofLong("send");
    static final NativeFunction RECV = NativeFunction.ofLong("recv");
    static final NativeFunction CLOSE = NativeFunction.ofInt("close");
    static final int NONBLOCK = 0x800;
    static final int CLOEXEC = 0x80000;
    static final int MSG_NOSIGNAL = 0x4000;

    private static final NativeFunction SOCKET = NativeFunction.ofInt("socket");
    private static final NativeFunction SETSOCKOPT = NativeFunction.ofInt("setsockopt");
    private static final NativeFunction BIND = NativeFunction.ofInt("bind");
    private static final NativeFunction LISTEN = NativeFunction.ofInt("listen");
    private static final NativeFunction ACCEPT = NativeFunction.ofInt("accept4");
    private static final NativeFunction CONNECT = NativeFunction.ofInt("connect");
    private static final NativeFunction GETSOCKNAME = NativeFunction.ofInt("getsockname");
    private static final NativeFunction GETPEERNAME = NativeFunction.ofInt("getpeername");
    private static final short AF_INET = 2;
    private static final short AF_INET6 = 10;
    private static final int SOCK_STREAM = 1;
    private static final int EINPROGRESS = 115;

    // The layouts of sockaddr_in and sockaddr_in6.
    private static final int ADDRESS_SIZE = 28;
    private static final int PORT = 2;
    private static final int IPV4 = 4;
    private static final int IPV6 = 8;

    /** The kernel lowers it to net.core.somaxconn. While a PE is paused, all that call it wait in this queue. */
    private static final int BACKLOG = 65_535;

    private int descriptor;

    /** The events that the {@link SocketPoller} watches it for. */
    int interest;

    private TcpSocket(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Opens one for that address's version of IP. */
    public static TcpSocket open(InetAddress ip) throws SocketError {
        return new TcpSocket(check(SOCKET.call(familyOf(ip), SOCK_STREAM | NONBLOCK | CLOEXEC, 0)));
    }

    int descriptor() {
        return descriptor;
    }

    /** Returns the port, which the kernel chooses if it is 0. */
    public int listen(InetAddress ip, int port) throws SocketError {
        check(withAddress(BIND, ip, port));
        check(LISTEN.call(descriptor, BACKLOG));
        return Objects.requireNonNull(name(GETSOCKNAME)).getPort();
    }

    /** The next connection that waits, if any. */
    public @Nullable TcpSocket accept() throws SocketError {
        long result = ACCEPT.call(descriptor, 0, 0, NONBLOCK | CLOEXEC);
        return result == -NativeFunction.EAGAIN ? null : new TcpSocket(check(result));
    }

    /** Starts to connect. A later failure shows in the next read. */
    public void connect(InetAddress ip, int port) throws SocketError {
        long result = withAddress(CONNECT, ip, port);
        if (result != -EINPROGRESS) {
            check(result);
        }
    }

    /** The other end, or null if the socket is not connected. */
    public @Nullable InetSocketAddress remote() {
        return name(GETPEERNAME);
    }

    /** Reads what has come of a message of the handshake, and nothing beyond. Returns whether it is whole. */
    public boolean fill(ByteBuffer message) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(message.remaining());
            long count = RECV.call(descriptor, bytes.address(), bytes.byteSize(), 0);
            if (count == 0) {
                throw new EOFException("closed by the other side");
            }
            if (count != -NativeFunction.EAGAIN) {
                message.put(bytes.asSlice(0, check(count)).asByteBuffer());
            }
            return !message.hasRemaining();
        }
    }

    /** Writes a message of the handshake. A new socket has room for it. */
    public void write(byte[] message) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, message).address();
            if (check(SEND.call(descriptor, address, message.length, MSG_NOSIGNAL)) != message.length) {
                throw new IOException("the kernel has no room for a handshake");
            }
        }
    }

    void setOption(int level, int name, int value) throws SocketError {
        try (Arena arena = Arena.ofConfined()) {
            setOption(level, name, arena.allocateFrom(JAVA_INT, value));
        }
    }

    void setOption(int level, int name, MemorySegment value) throws SocketError {
        check(SETSOCKOPT.call(descriptor, level, name, value.address(), value.byteSize()));
    }

    /** It is safe to repeat. */
    @Override
    public void close() {
        if (descriptor >= 0) {
            CLOSE.callOnce(descriptor);
            descriptor = -1;
        }
    }

    private static short familyOf(InetAddress ip) {
        return ip instanceof Inet6Address ? AF_INET6 : AF_INET;
    }

    private long withAddress(NativeFunction function, InetAddress ip, int port) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(ADDRESS_SIZE, Integer.BYTES);
            ByteBuffer fields = address.asByteBuffer();
            fields.putShort(PORT, (short) port).put(ip instanceof Inet6Address ? IPV6 : IPV4, ip.getAddress());
            fields.order(ByteOrder.nativeOrder()).putShort(0, familyOf(ip));
            return function.call(descriptor, address.address(), ADDRESS_SIZE);
        }
    }

    private @Nullable InetSocketAddress name(NativeFunction function) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(ADDRESS_SIZE, Integer.BYTES);
            MemorySegment size = arena.allocateFrom(JAVA_INT, ADDRESS_SIZE);
            if (function.call(descriptor, address.address(), size.address()) < 0) {
                return null;
            }
            ByteBuffer fields = address.asByteBuffer();
            int port = fields.getChar(PORT);
            boolean ipv6 = fields.order(ByteOrder.nativeOrder()).getShort(0) == AF_INET6;
            byte[] ip = new byte[ipv6 ? 16 : 4];
            fields.get(ipv6 ? IPV6 : IPV4, ip);
            return new InetSocketAddress(InetAddress.getByAddress(ip), port);
        } catch (UnknownHostException e) {
            throw new IllegalStateException("an IP address has 4 or 16 bytes", e);
        }
    }
}
