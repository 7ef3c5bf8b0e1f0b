package org.jmca.btl.tcp.socket;

import static org.jmca.btl.tcp.socket.TcpSocket.MSG_NOSIGNAL;
import static org.jmca.btl.tcp.socket.TcpSocket.RECV;
import static org.jmca.btl.tcp.socket.TcpSocket.SEND;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jmca.btl.tcp.frame.ByteStream;
import org.jmca.btl.tcp.frame.FrameBuffer;
import org.jmca.spi.job.NativeFunction;

/** Moves a connected socket's bytes. One thread may read while another writes. No call may follow the closing. */
public final class SocketStream implements ByteStream {
    private static final NativeFunction SENDFILE = NativeFunction.ofLong("sendfile");
    private static final int MSG_TRUNC = 0x20;
    private static final int MSG_MORE = 0x8000;
    private static final int TCP_CORK = 3;

    /** The most of the application's memory that one call moves, since the garbage collector waits for it. */
    private static final int LONGEST_PINNED = 512 << 10;

    private static final int MOST_DISCARDED = 4 << 20;

    private final int descriptor;
    private final HeapFiles heap;
    private final MemorySegment argument;
    private boolean corked;

    public SocketStream(TcpSocket socket, HeapFiles heap, Arena arena) {
        this.descriptor = socket.descriptor();
        this.heap = heap;
        this.argument = arena.allocate(ValueLayout.JAVA_LONG);
    }

    @Override
    public int read(FrameBuffer into, int at, int length) throws IOException {
        return received(RECV.transfer(descriptor, into.address() + at, length, 0));
    }

    @Override
    public int read(MemorySegment into, long at, int length) throws IOException {
        return received(RECV.transfer(descriptor, into, at, Math.min(length, LONGEST_PINNED), 0));
    }

    @Override
    public int write(FrameBuffer from, int at, int length, boolean more) throws IOException {
        return moved(SEND.transfer(descriptor, from.address() + at, length, flags(more)));
    }

    @Override
    public int write(MemorySegment from, long at, int length, boolean more) throws IOException {
        int done = 0;
        for (boolean taken = true; taken && done < length; ) {
            int part = Math.min(length - done, LONGEST_PINNED);
            int count = moved(SEND.transfer(descriptor, from, at + done, part, flags(more || done + part < length)));
            done += count;
            taken = count == part;
        }
        return done;
    }

    @Override
    public int writePages(MemorySegment from, long at, int length) throws IOException {
        cork(true);
        HeapFiles.File file = heap.acquire(from, at, length);
        try {
            argument.set(ValueLayout.JAVA_LONG, 0, from.address() + at - file.address());
            return moved(SENDFILE.transfer(descriptor, file.descriptor(), argument.address(), length));
        } finally {
            heap.release();
        }
    }

    @Override
    public void push() {
        cork(false);
    }

    /** Closing with unread input would reset the connection, and drop what the kernel has yet to send. */
    public void discardInput() {
        RECV.call(descriptor, 0, MOST_DISCARDED, MSG_TRUNC);
    }

    /** Sendfile feeds the socket 64 KiB at a time. Without a cork, what each leaves over is a packet of its own. */
    private void cork(boolean now) {
        if (corked != now) {
            corked = now;
            argument.set(ValueLayout.JAVA_INT, 0, now ? 1 : 0);
            TcpSocket.SETSOCKOPT.invoke(
                    descriptor, SocketOptions.IPPROTO_TCP, TCP_CORK, argument.address(), Integer.BYTES);
        }
    }

    private static int flags(boolean more) {
        return more ? MSG_NOSIGNAL | MSG_MORE : MSG_NOSIGNAL;
    }

    private static int received(long result) throws IOException {
        if (result == 0) {
            throw new EOFException();
        }
        return moved(result);
    }

    private static int moved(long result) throws SocketError {
        return result == -NativeFunction.EAGAIN ? 0 : SocketError.check(result);
    }
}
