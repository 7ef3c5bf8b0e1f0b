package org.jmca.btl.verbs.datapath;

import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.Device;
import org.jmca.btl.verbs.device.QueuePair;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jspecify.annotations.Nullable;

/** Remote memory access over one connection. It checks each range first, since the adapter would break the connection for it. */
public final class VerbsRail implements Rail {
    /** Longer zero-copy transfers gain nothing, and would hold up the messages that share the connection. */
    private static final int MAX_ZERO_COPY = 1 << 20;

    private final Connection connection;
    private final Job job;
    private final Heap heap;
    private final Adapter adapter;
    private final boolean expectsAtomics;
    private final int speed;
    private final int maxDirect;
    private final int maxCopied;

    public VerbsRail(Connection connection, Job job, Heap heap, boolean expectsAtomics, int speed) {
        this.speed = speed;
        this.connection = connection;
        this.job = job;
        this.heap = heap;
        this.expectsAtomics = expectsAtomics;
        adapter = connection.local.adapter;
        long longest = connection.local.port.maxMessage & -Long.BYTES;
        maxCopied = (int) Math.min(longest, adapter.buffers.bounces.size);
        maxDirect = (int) Math.min(longest, MAX_ZERO_COPY);
    }

    @Override
    public int speed() {
        return speed;
    }

    @Override
    public int maxTransfer(MemorySegment local) {
        return registration(local) == null ? maxCopied : maxDirect;
    }

    @Override
    public boolean tryPut(
            int segment, long offset, MemorySegment source, long from, int length, @Nullable Completion released) {
        Device.Region region = released == null ? null : registration(source);
        checkLocal(source, from, length, region);
        synchronized (connection) {
            SendQueue queue = connection.use();
            RemoteKeys.Key key = key(segment, offset, length);
            if (queue == null || key == null) {
                return false;
            }
            long address = key.address() + offset;
            if (released == null || region == null || queue.inlines(length)) {
                return queue.write(address, key.remoteKey(), source, from, length, released);
            }
            long local = source.address() + from;
            return queue.direct(
                    IBV_WR_RDMA_WRITE, address, key.remoteKey(), local, region.localKey(), length, released);
        }
    }

    @Override
    public boolean tryGet(
            int segment, long offset, MemorySegment destination, long from, int length, Completion arrived) {
        Device.Region region = registration(destination);
        checkLocal(destination, from, length, region);
        if (destination.isReadOnly()) {
            throw new IllegalArgumentException("the destination of a get is read-only");
        }
        synchronized (connection) {
            SendQueue queue = connection.use();
            RemoteKeys.Key key = key(segment, offset, length);
            if (queue == null || key == null) {
                return false;
            }
            long address = key.address() + offset;
            if (region == null) {
                return queue.read(address, key.remoteKey(), destination, from, length, arrived);
            }
            long local = destination.address() + from;
            return queue.direct(IBV_WR_RDMA_READ, address, key.remoteKey(), local, region.localKey(), length, arrived);
        }
    }

    /** A write is acknowledged before it has crossed the target's PCI bus. A read pushes it into memory. */
    @Override
    public boolean tryFlush(Completion done) {
        synchronized (connection) {
            SendQueue queue = connection.use();
            if (queue == null) {
                return false;
            }
            QueuePair.ConnectInfo peer = connection.attached().peer();
            return queue.read(peer.targetAddress(), peer.targetKey(), null, 0, Long.BYTES, done);
        }
    }

    @Override
    public boolean hasAtomics() {
        Connection.Attachment attachment = connection.attachment();
        return expectsAtomics && (attachment == null || attachment.peer().atomics());
    }

    @Override
    public boolean tryFetchAdd(int segment, long offset, long value, @Nullable Completion fetched) {
        return atomic(IBV_WR_ATOMIC_FETCH_AND_ADD, segment, offset, value, 0, fetched);
    }

    @Override
    public boolean tryCompareSwap(int segment, long offset, long expected, long value, Completion fetched) {
        return atomic(IBV_WR_ATOMIC_CMP_AND_SWP, segment, offset, expected, value, fetched);
    }

    private boolean atomic(int opcode, int segment, long offset, long first, long swap, @Nullable Completion fetched) {
        if (offset % Long.BYTES != 0) {
            throw new IllegalArgumentException("an atomic's offset must be a multiple of 8, not " + offset);
        }
        synchronized (connection) {
            SendQueue queue = connection.use();
            if (!hasAtomics()) {
                throw job.error(
                        "atomics through " + connection.local.port + " would not be atomic at PE " + connection.pe
                                + ": a device has none, or PEs reach it through different devices. Use amo_ucp_mode=cpu, or"
                                + " name one device in sbgp_ibnet_if_include");
            }
            RemoteKeys.Key key = key(segment, offset, Long.BYTES);
            return queue != null
                    && key != null
                    && queue.atomic(opcode, key.address() + offset, key.remoteKey(), first, swap, fetched);
        }
    }

    private RemoteKeys.@Nullable Key key(int segment, long offset, int length) {
        RemoteKeys.Key key = connection.key(Objects.checkIndex(segment, Heap.MAX_SEGMENTS));
        if (key != null) {
            if (key.size() == 0) {
                throw job.error("PE " + connection.pe + " has registered no heap segment " + segment);
            }
            Objects.checkFromIndexSize(offset, length, key.size());
        }
        return key;
    }

    private Device.@Nullable Region registration(MemorySegment memory) {
        long location = memory.isNative() ? heap.locate(memory) : Heap.NOWHERE;
        return location == Heap.NOWHERE ? null : adapter.segment(Heap.segmentOf(location));
    }

    private void checkLocal(MemorySegment memory, long from, int length, Device.@Nullable Region region) {
        Objects.checkFromIndexSize(from, length, memory.byteSize());
        if (length > (region == null ? maxCopied : maxDirect)) {
            throw new IllegalArgumentException(length + " bytes are more than one transfer can move");
        }
        if (!memory.scope().isAlive()) {
            throw new IllegalStateException("the local memory has been freed");
        }
    }
}
