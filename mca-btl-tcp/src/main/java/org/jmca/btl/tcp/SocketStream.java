package org.jmca.btl.tcp;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.SocketChannel;

/**
 * Moves a connected channel's bytes by plain system calls. That takes 5% off a round trip, and allows sendfile, which
 * NIO offers only on channels that an interrupt closes. The application's other memory still goes through NIO, which
 * keeps it from being unmapped during the call.
 *
 * <p>One thread may read while another writes. No call may follow the channel's closing, which frees its descriptor.
 */
final class SocketStream implements ByteStream {
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_MORE = 0x8000;
    private static final int TCP_CORK = 3;

    private final SocketChannel channel;
    private final HeapFiles heap;
    private final Block readState = Syscall.newState();
    private final Block writeState = Syscall.newState();
    private final Block argument = Block.allocate(Long.BYTES);
    private final int descriptor;
    private boolean corked;

    SocketStream(SocketChannel channel, Station station) throws IOException {
        this.channel = channel;
        this.heap = station.heap();
        this.descriptor = station.descriptors().of(channel);
    }

    @Override
    public int read(Block into, int at, int length) throws IOException {
        long count = Syscall.RECV.call(readState, descriptor, into.address() + at, length, 0, 0);
        return count == 0 ? -1 : moved(count, readState);
    }

    @Override
    public int readInto(MemorySegment place) throws IOException {
        try {
            return channel.read(place.asByteBuffer());
        } catch (IllegalStateException freed) {
            return 0;
        }
    }

    @Override
    public int write(Block from, int at, int length, boolean more) throws IOException {
        int flags = more ? MSG_NOSIGNAL | MSG_MORE : MSG_NOSIGNAL;
        long count = Syscall.SEND.call(writeState, descriptor, from.address() + at, length, flags, 0);
        return moved(count, writeState);
    }

    @Override
    public int writeLent(MemorySegment payload, int from, boolean inPlace) throws IOException {
        MemorySegment rest = payload.asSlice(from);
        return inPlace ? sendPages(rest) : channel.write(rest.asByteBuffer());
    }

    private int sendPages(MemorySegment pages) throws IOException {
        cork(true);
        HeapFiles.File file = heap.acquire(pages);
        try {
            argument.words().putLong(0, pages.address() - file.address());
            long count = Syscall.SENDFILE.call(
                    writeState, descriptor, file.descriptor(), argument.address(), pages.byteSize(), 0);
            return moved(count, writeState);
        } finally {
            heap.release();
        }
    }

    @Override
    public void push() {
        cork(false);
    }

    /** Sendfile feeds the socket 64 KiB at a time. Without a cork, what each leaves over is a packet of its own. */
    private void cork(boolean now) {
        if (corked != now) {
            corked = now;
            argument.words().putInt(0, now ? 1 : 0);
            Syscall.SETSOCKOPT.call(
                    writeState, descriptor, Syscall.IPPROTO_TCP, TCP_CORK, argument.address(), Integer.BYTES);
        }
    }

    private static int moved(long result, Block state) throws IOException {
        if (result >= 0) {
            return (int) result;
        }
        Syscall.checkRetry(state);
        return 0;
    }
}
