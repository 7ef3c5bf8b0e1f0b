package org.jmca.core.heap;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.core.os.Threads;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Segment;
import org.jmca.spi.job.SharedMemory;
import org.jspecify.annotations.Nullable;

/**
 * This PE's symmetric heap, which grows and shrinks by segments. It does the local half of each allocation.
 *
 * <p>Memory that an adapter has registered can only go back to the system a whole segment at a time. So a large array
 * gets a segment of its own while there are few, and never shares one with a small array.
 */
public final class SymmetricHeap implements Heap {
    /** Two cache lines, which some processors fetch together: arrays never share them. */
    private static final long ALIGNMENT = 128;

    /** The largest size of a base page. */
    private static final long PAGE = 64 << 10;

    /** Once the PE has closed, every call throws at its next wait, so only a thread that is stopped takes longer. */
    private static final Duration LAST_CALLS = Duration.ofSeconds(3);

    private final Map<MemorySegment.Scope, Allocation> live = new ConcurrentHashMap<>();
    private final StagingBuffers staging = new StagingBuffers();
    private final int fewSegments;
    private volatile @Nullable HeapSegment[] segments = {};
    private volatile HeapSegment[] byAddress = {};
    private long liveBytes;
    private boolean hugePages;
    private boolean closed;

    /** What must learn of segments as they come and go. */
    public interface Exposure {
        void expose(Segment segment);

        void withdraw(Segment segment);

        /** Whether the pages of an exposed segment must stay as they are. */
        boolean pins();
    }

    /** For a job of that size. A PE may map each segment of each other PE, so larger jobs keep to fewer. */
    public SymmetricHeap(int nPes) {
        this.fewSegments = Math.clamp(16_384 / nPes, 32, 256);
    }

    @Override
    public @Nullable MemorySegment segment(long id) {
        @Nullable HeapSegment[] all = segments;
        HeapSegment found = id >= 0 && id < all.length ? all[(int) id] : null;
        return found == null ? null : found.memory();
    }

    @Override
    public long locate(MemorySegment memory) {
        if (!memory.isNative()) {
            return NOWHERE;
        }
        HeapSegment[] sorted = byAddress;
        for (int low = 0, high = sorted.length; low < high; ) {
            int middle = (low + high) >>> 1;
            HeapSegment candidate = sorted[middle];
            long offset = memory.address() - candidate.address;
            if (offset < 0) {
                high = middle;
            } else if (offset >= candidate.size) {
                low = middle + 1;
            } else {
                boolean fits = memory.byteSize() <= candidate.size - offset;
                return fits ? Heap.locationOf(candidate.segment.id(), offset) : NOWHERE;
            }
        }
        return NOWHERE;
    }

    /**
     * The uses of the array that some memory is a view of, or {@link UseCount#NONE}.
     *
     * @throws IllegalStateException if the memory is no longer accessible
     */
    public UseCount usesOf(MemorySegment memory) {
        if (!memory.isNative()) {
            return UseCount.NONE;
        }
        Allocation owner = live.get(memory.scope());
        // An array dies before it is forgotten, so this check must come second.
        if (owner == null && !memory.scope().isAlive()) {
            throw new IllegalStateException("this span's memory has been freed, or its Shmem or arena closed");
        }
        return owner == null ? UseCount.NONE : owner.uses();
    }

    public StagingBuffers staging() {
        return staging;
    }

    /** Has an array that opens a segment take huge pages from now on. */
    public synchronized void useHugePages() {
        hugePages = true;
    }

    /** The sum of the sizes of the arrays that have not been freed. */
    synchronized long liveBytes() {
        return liveBytes;
    }

    int segmentCount() {
        return byAddress.length;
    }

    /** How many bytes of fresh memory an allocation of this size would take from the host. */
    synchronized long growthFor(long size, Exposure exposure) {
        long padded = pad(size);
        HeapSegment home = findRoom(padded);
        if (home != null) {
            return home.growthFor(home.find(padded), padded);
        }
        long whole = nextSegmentSize(padded);
        return exposure.pins() ? whole : Math.min(whole, roundUp(padded, HeapSegment.CHUNK));
    }

    /** Whether an allocation of this size would add a segment. */
    synchronized boolean needsSegment(long size) {
        return findRoom(pad(size)) == null;
    }

    /** Returns zeroed memory. If it throws, the heap is as it was. */
    synchronized Allocation allocate(long size, Exposure exposure) throws IOException {
        if (closed) {
            throw new IllegalStateException("this Shmem is closed");
        }
        long padded = pad(size);
        HeapSegment home = findRoom(padded);
        long offset = 0;
        if (home == null) {
            home = grow(padded, exposure);
        } else {
            offset = home.find(padded);
            home.take(offset, padded);
        }
        Allocation allocation = new Allocation(home, offset, size, padded);
        live.put(allocation.local().scope(), allocation);
        liveBytes += size;
        return allocation;
    }

    /**
     * Takes back an allocation that nothing reaches any more, and with it a segment that has become empty.
     *
     * @param keepSmall whether to keep the last small segment for the next allocation. When an allocation is undone,
     *     other PEs may not have that segment.
     */
    synchronized void free(Allocation allocation, Exposure exposure, boolean keepSmall) {
        allocation.kill();
        if (live.remove(allocation.local().scope()) == null) {
            return;
        }
        liveBytes -= allocation.local().byteSize();
        HeapSegment home = allocation.home;
        home.give(allocation.offset(), allocation.padded);
        boolean keep = keepSmall && !home.large && bytesOfSegments(false) == HeapSegment.CHUNK;
        if (home.isEmpty() && !keep) {
            exposure.withdraw(home.segment);
            publish(home.segment.id(), null);
            home.segment.shared().close();
        }
    }

    /** Makes new operations on every array throw, while those under way keep their memory. */
    public synchronized void retireArrays() {
        live.values().forEach(Allocation::retire);
    }

    /** Waits for the calls under way, and makes every array inaccessible. It must precede the transports' end. */
    public synchronized void killArrays() {
        closed = true;
        retireArrays();
        Threads.waitUntil(
                () -> live.values().stream().allMatch(array -> array.uses().isIdle()), LAST_CALLS);
        live.values().forEach(Allocation::kill);
        live.clear();
    }

    /** Unmaps the segments, once no transport uses them. */
    public synchronized void close() {
        for (HeapSegment segment : byAddress) {
            segment.segment.shared().close();
        }
        segments = new HeapSegment[0];
        byAddress = new HeapSegment[0];
    }

    private @Nullable HeapSegment findRoom(long padded) {
        for (HeapSegment segment : segments) {
            if (segment != null && segment.large == isLarge(padded) && segment.find(padded) != HeapSegment.NO_ROOM) {
                return segment;
            }
        }
        return null;
    }

    /** Adds a segment, and takes its first bytes. */
    private HeapSegment grow(long padded, Exposure exposure) throws IOException {
        int id = Arrays.asList(segments).indexOf(null);
        id = id < 0 ? segments.length : id;
        Segment segment = new Segment(id, SharedMemory.create(nextSegmentSize(padded)));
        HeapSegment added = new HeapSegment(segment, isLarge(padded), exposure.pins());
        try {
            if (hugePages) {
                HugePages.reserve(segment.shared(), padded);
            }
            added.take(0, padded);
            exposure.expose(segment);
        } catch (IOException | RuntimeException e) {
            segment.shared().close();
            throw e;
        }
        publish(id, added);
        return added;
    }

    /**
     * A shared segment is an eighth as large as those of its kind before it. Fewer than 200 of them would fill the
     * address space, so however many arrays there are, the ids below {@link #MAX_SEGMENTS} never run out.
     */
    private long nextSegmentSize(long padded) {
        if (isLarge(padded) && segmentCount() < fewSegments) {
            return roundUp(padded, PAGE);
        }
        return roundUp(Math.max(padded, bytesOfSegments(isLarge(padded)) / 8), HeapSegment.CHUNK);
    }

    private long bytesOfSegments(boolean large) {
        long bytes = 0;
        for (HeapSegment segment : byAddress) {
            bytes += segment.large == large ? segment.size : 0;
        }
        return bytes;
    }

    private void publish(int id, @Nullable HeapSegment segment) {
        @Nullable HeapSegment[] changed = Arrays.copyOf(segments, Math.max(segments.length, id + 1));
        changed[id] = segment;
        segments = changed;
        byAddress = Arrays.stream(changed)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingLong(each -> each.address))
                .toArray(HeapSegment[]::new);
    }

    private static boolean isLarge(long padded) {
        return padded >= HeapSegment.CHUNK;
    }

    private static long pad(long size) {
        return roundUp(Math.max(1, size), ALIGNMENT);
    }

    private static long roundUp(long size, long unit) {
        return Math.ceilDiv(size, unit) * unit;
    }
}
