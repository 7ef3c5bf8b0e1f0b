package org.jmca.core.pmi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jmca.component.SetupException;
import org.jmca.core.os.Libc;
import org.jmca.spi.pmi.PeerLost;

/** Lines over a socket to the launcher. It uses the C library, since an interrupt would close an NIO channel. */
final class WireConnection implements AutoCloseable {
    private static final short AF_UNIX = 1;
    private static final int SOCK_STREAM_CLOEXEC = 0x80001;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int SHUT_RDWR = 2;
    private static final int SOCKADDR_UN_BYTES = 110;
    private static final int READ_BYTES = 2048;

    private final int fd;
    private final Lock asking = new ReentrantLock();
    private final StringBuilder received = new StringBuilder();

    WireConnection(int fd) {
        this.fd = fd;
    }

    static WireConnection connect(String path) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(path);
            MemorySegment address = arena.allocate(SOCKADDR_UN_BYTES, Short.BYTES);
            address.set(JAVA_SHORT, 0, AF_UNIX);
            MemorySegment.copy(
                    name, 0, address, Short.BYTES, Math.min(name.byteSize(), SOCKADDR_UN_BYTES - Short.BYTES));
            long fd = Libc.SOCKET.call(AF_UNIX, SOCK_STREAM_CLOEXEC, 0);
            long result = fd < 0 ? fd : Libc.CONNECT.call(fd, address.address(), SOCKADDR_UN_BYTES);
            if (result < 0) {
                if (fd >= 0) {
                    Libc.CLOSE.call(fd);
                }
                throw new SetupException("cannot reach mca run at " + path + ": " + Libc.describe(result)
                        + ". If this process is not one of its PEs, unset " + WireMessage.SOCKET_VARIABLE + ".");
            }
            return new WireConnection((int) fd);
        }
    }

    /** Sends a request and returns its reply, which must be the given command and a success. */
    WireMessage ask(String request, String replyCommand) {
        asking.lock();
        try {
            send(request);
            String line = readLine();
            WireMessage reply = new WireMessage(line);
            if (!reply.command().equals(replyCommand) || !reply.succeeded()) {
                throw refusal(request, line, reply);
            }
            return reply;
        } finally {
            asking.unlock();
        }
    }

    /**
     * Sends {@code line} after a round trip, whatever its reply. The round trip is left out while another thread
     * awaits a reply, since that of a fence may never come.
     */
    void sendAfterRoundTrip(String request, String line) {
        if (!asking.tryLock()) {
            send(line);
            return;
        }
        try {
            send(request);
            readLine();
            send(line);
        } finally {
            asking.unlock();
        }
    }

    private static SetupException refusal(String request, String line, WireMessage reply) {
        SetupException refusal = new SetupException(
                reply.get("text").isEmpty()
                        ? "the launcher answered \"" + line + "\" to \"" + request + "\""
                        : reply.text());
        if (!reply.get("failed").isEmpty()) {
            refusal.initCause(new PeerLost(reply.number("failed")));
        }
        return refusal;
    }

    void send(String line) {
        byte[] bytes = (line + "\n").getBytes(ISO_8859_1);
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, bytes).address();
            for (long sent = 0; sent < bytes.length; ) {
                sent += checked(Libc.SEND.call(fd, address + sent, bytes.length - sent, MSG_NOSIGNAL));
            }
        }
    }

    /** Waits for the next line. One thread at a time may call it. */
    String readLine() {
        int end;
        while ((end = received.indexOf("\n")) < 0) {
            if (received.length() > WireMessage.MAX_LINE) {
                throw new SetupException("the launcher sent a line of more than " + WireMessage.MAX_LINE + " bytes");
            }
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment buffer = arena.allocate(READ_BYTES);
                long count = checked(Libc.READ.call(fd, buffer.address(), READ_BYTES));
                received.append(new String(buffer.asSlice(0, count).toArray(JAVA_BYTE), ISO_8859_1));
            }
        }
        String line = received.substring(0, end);
        received.delete(0, end + 1);
        return line;
    }

    private static long checked(long count) {
        if (count <= 0) {
            throw new SetupException(
                    "lost the link to the launcher: " + (count == 0 ? "it has ended" : Libc.describe(count)));
        }
        return count;
    }

    /** Makes reads and writes fail, those under way too. */
    void shutDown() {
        Libc.SHUTDOWN.call(fd, SHUT_RDWR);
    }

    @Override
    public void close() {
        Libc.CLOSE.call(fd);
    }
}
