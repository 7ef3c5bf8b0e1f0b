package org.jmca.btl.tcp.socket;

import static org.jmca.btl.tcp.socket.TcpSocket.MSG_NOSIGNAL;
import static org.jmca.btl.tcp.socket.TcpSocket.RECV;
import static org.jmca.btl.tcp.socket.TcpSocket.SEND;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jmca.btl.tcp.frame.ByteStream;
import org.jmca.btl.tcp.frame.FrameBuffer;
import org.jmca.spi.job.NativeFunction;

/** Moves a connected socket's bytes. One thread may read while another writes. No call may follow the closing. */
public final class SocketStream implements ByteStream {
    private static final int MSG_TRUNC = 0x20;
    private static final int MSG_MORE = 0x8000;

    /** The most of the application's memory that one call moves, since the garbage collector waits for it. */
    private static final int LONGEST_PINNED = 512 << 10;

    private static final int MOST_DISCARDED = 4 << 20;

    private final int descriptor;

    public SocketStream(TcpSocket socket) {
        this.descriptor = socket.descriptor();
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

    /** Closing with unread input would reset the connection, and drop what the kernel has yet to send. */
    public void discardInput() {
        RECV.call(descriptor, 0, MOST_DISCARDED, MSG_TRUNC);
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
