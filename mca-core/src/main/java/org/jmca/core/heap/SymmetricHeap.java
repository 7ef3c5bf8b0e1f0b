package org.jmca.core.heap;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Segment;
import org.jmca.spi.job.SharedMemory;
import org.jspecify.annotations.Nullable;

/** This PE's symmetric heap, which grows and shrinks by segments. It does the local half of each allocation. */
public final class SymmetricHeap implements Heap {
    /** Two cache lines, which some processors fetch together: arrays never share them. */
    private static final long ALIGNMENT = 128;

    private static final long SMALLEST_SEGMENT = 2L << 20;

    private final Set<Allocation> live = new HashSet<>();
    private volatile @Nullable HeapSegment[] segments = {};
    private long liveBytes;
    private long segmentBytes;
    private boolean hugePages;
    private boolean closed;

    /** What must learn of segments as they come and go. */
    public interface Exposure {
        void expose(Segment segment);

        void withdraw(Segment segment);
    }

    @Override
    public @Nullable MemorySegment segment(long id) {
        @Nullable HeapSegment[] all = segments;
        HeapSegment found = id >= 0 && id < all.length ? all[(int) id] : null;
        return found == null ? null : found.segment.shared().memory();
    }

    @Override
    public long locate(MemorySegment memory) {
        if (!memory.isNative()) {
            return NOWHERE;
        }
        for (HeapSegment candidate : segments) {
            if (candidate != null) {
                long offset =
                        memory.address() - candidate.segment.shared().memory().address();
                if (offset >= 0 && offset < candidate.size && memory.byteSize() <= candidate.size - offset) {
                    return offset * MAX_SEGMENTS + candidate.segment.id();
                }
            }
        }
        return NOWHERE;
    }

    /** Has an array that opens a segment take huge pages from now on. */
    public synchronized void useHugePages() {
        hugePages = true;
    }

    /** The sum of the sizes of the arrays that have not been freed. */
    public synchronized long liveBytes() {
        return liveBytes;
    }

    /** How many bytes of fresh memory an allocation of this size would take from the host. */
    public synchronized long growthFor(long size) {
        long padded = pad(size);
        HeapSegment home = findRoom(padded);
        return home == null ? padded : Math.max(0, home.find(padded) + padded - home.touched);
    }

    /** Returns zeroed memory. If it throws, the heap is as it was. */
    public synchronized Allocation allocate(long size, Exposure exposure) throws IOException {
        if (closed) {
            throw new IllegalStateException("this Shmem is closed");
        }
        long padded = pad(size);
        HeapSegment home = findRoom(padded);
        if (home == null) {
            home = grow(padded, exposure);
        }
        long offset = home.find(padded);
        prepare(home, offset, padded);
        home.take(offset, padded);
        Allocation allocation = new Allocation(home, offset, size, padded);
        live.add(allocation);
        liveBytes += size;
        return allocation;
    }

    /**
     * Takes an allocation back, and with it a segment that has become empty.
     *
     * @param keepSmall whether to keep a first, small segment for the next allocation. When an allocation is undone,
     *     other PEs may not have that segment.
     */
    public synchronized void free(Allocation allocation, Exposure exposure, boolean keepSmall) {
        if (!live.contains(allocation)) {
            return;
        }
        // If this throws, the array is still accessible, and must be known so that it is not unmapped.
        allocation.kill();
        live.remove(allocation);
        liveBytes -= allocation.local().byteSize();
        HeapSegment home = allocation.home;
        home.give(allocation.offset(), allocation.padded);
        boolean keep = keepSmall && home.segment.id() == 0 && home.size == SMALLEST_SEGMENT;
        if (home.isEmpty() && !keep) {
            exposure.withdraw(home.segment);
            publish(home.segment.id(), null);
            segmentBytes -= home.size;
            home.segment.shared().close();
        }
    }

    /** Whether an allocation of this size would add a segment. */
    public synchronized boolean needsSegment(long size) {
        return findRoom(pad(size)) == null;
    }

    /** Makes new operations on every array throw, while those under way keep their memory. */
    public synchronized void retireArrays() {
        live.forEach(Allocation::retire);
    }

    /** Makes every array inaccessible. It must precede the unmapping of any peer's segment. */
    public synchronized void killArrays() {
        closed = true;
        live.forEach(Allocation::kill);
        live.clear();
    }

    /** Unmaps the segments, once no transport uses them. */
    public synchronized void close() {
        for (HeapSegment segment : segments) {
            if (segment != null) {
                segment.segment.shared().close();
            }
        }
        segments = new HeapSegment[0];
    }

    private @Nullable HeapSegment findRoom(long padded) {
        for (HeapSegment segment : segments) {
            if (segment != null && segment.find(padded) != HeapSegment.NO_ROOM) {
                return segment;
            }
        }
        return null;
    }

    /** Segments grow with the heap, so there are few of them however many arrays there are. */
    private HeapSegment grow(long padded, Exposure exposure) throws IOException {
        int id = Arrays.asList(segments).indexOf(null);
        id = id < 0 ? segments.length : id;
        if (id == MAX_SEGMENTS) {
            throw new IOException("the heap has its limit of " + MAX_SEGMENTS + " segments");
        }
        long size = Math.ceilDiv(Math.max(padded, segmentBytes / 8), SMALLEST_SEGMENT) * SMALLEST_SEGMENT;
        HeapSegment added = new HeapSegment(new Segment(id, SharedMemory.create(size)));
        try {
            if (hugePages) {
                HugePages.reserve(added.segment.shared(), padded);
            }
            added.segment.shared().reserve(0, padded);
            exposure.expose(added.segment);
        } catch (IOException | RuntimeException e) {
            added.segment.shared().close();
            throw e;
        }
        publish(id, added);
        segmentBytes += size;
        return added;
    }

    private static void prepare(HeapSegment home, long offset, long padded) throws IOException {
        long end = offset + padded;
        if (end > home.touched) {
            home.segment.shared().reserve(home.touched, end - home.touched);
        }
        if (offset < home.touched) {
            long dirty = Math.min(end, home.touched) - offset;
            home.segment.shared().memory().asSlice(offset, dirty).fill((byte) 0);
        }
        home.touched = Math.max(home.touched, end);
    }

    private void publish(int id, @Nullable HeapSegment segment) {
        @Nullable HeapSegment[] changed = Arrays.copyOf(segments, Math.max(segments.length, id + 1));
        changed[id] = segment;
        segments = changed;
    }

    private static long pad(long size) {
        return Math.max(1, Math.ceilDiv(size, ALIGNMENT)) * ALIGNMENT;
    }
}
