package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.job.Heap;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/** One array's place on a PE that is not mapped, joined with the ways that lead there. */
record RemoteRoute(Peer peer, int segment, long start) implements Route {
    @Override
    public @Nullable MemorySegment mapped() {
        return null;
    }

    @Override
    public void putValue(long offset, long value, int width) {
        peer.writer().putValue(locate(offset), value, width);
    }

    @Override
    public long getValue(long offset, int width) {
        return peer.reader().getValue(locate(offset), width);
    }

    @Override
    public void put(long offset, MemorySegment source) {
        put(offset, source, true);
    }

    @Override
    public void putAsync(long offset, MemorySegment source) {
        put(offset, source, false);
    }

    private void put(long offset, MemorySegment source, boolean blocking) {
        if (source.byteSize() > 0) {
            peer.writer().put(locate(offset), source, blocking);
        }
    }

    @Override
    public void get(long offset, MemorySegment destination) {
        get(offset, destination, true);
    }

    @Override
    public void getAsync(long offset, MemorySegment destination) {
        get(offset, destination, false);
    }

    private void get(long offset, MemorySegment destination, boolean blocking) {
        if (destination.byteSize() > 0) {
            peer.reader().get(locate(offset), destination, blocking);
        }
    }

    // Strided elements travel packed in messages even beside a rail, where each would be an operation of its own.
    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        if (stride == width || source.byteSize() <= width) {
            put(offset, source);
        } else {
            peer.packedWriter().putStrided(locate(offset), stride, source, width);
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        if (stride == width || destination.byteSize() <= width) {
            get(offset, destination);
        } else {
            peer.packedReader().getStrided(locate(offset), stride, destination, width);
        }
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        put(offset, source);
        peer.services().ordering().fence(peer.pe());
        signals.post(op, signalOffset, value);
        peer.services().progress().flush();
    }

    private long locate(long offset) {
        return Heap.locationOf(segment, start + offset);
    }
}
