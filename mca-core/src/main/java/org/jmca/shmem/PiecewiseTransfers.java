package org.jmca.shmem;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.core.heap.StagingBuffers;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.spml.Route;

/**
 * Puts and gets whose local or remote elements have gaps. Long runs travel as they are, and the rest is packed into a
 * staging buffer, a piece at a time. A remote index and stride are in elements, and have been checked.
 */
record PiecewiseTransfers(Route route, StagingBuffers buffers, int width) {
    /** A shorter run costs less to copy than to send as an operation of its own. */
    private static final long LONG_RUN_BYTES = 16 << 10;

    void put(long index, long stride, LocalBuffer source, boolean async) {
        MemorySegment mapped = route.mapped();
        if (mapped != null && (source.hasGaps() || !knowsWidth())) {
            VarHandle.releaseFence();
            LocalBuffer.of(mapped, width)
                    .strided(index, stride, source.length(), 1)
                    .copyFrom(source);
            return;
        }
        for (long done = 0, count; done < source.length(); done += count) {
            long offset = (index + done * stride) * width;
            count = source.runAt(done);
            if (goesUnpacked(source, done, count)) {
                putRun(offset, stride, source.slice(done, count).memory(), async);
            } else {
                count = Math.min(source.length() - done, StagingBuffers.SIZE / width);
                MemorySegment staged = buffers.take();
                source.read(done, count, staged, 0);
                putRun(offset, stride, staged.asSlice(0, count * width), false);
                buffers.give(staged);
            }
        }
    }

    /** Packed pieces are unpacked here, so even an async get waits for those. */
    void get(long index, long stride, LocalBuffer destination, boolean async) {
        MemorySegment mapped = route.mapped();
        if (mapped != null && (destination.hasGaps() || !knowsWidth())) {
            destination.copyFrom(LocalBuffer.of(mapped, width).strided(index, stride, destination.length(), 1));
            VarHandle.acquireFence();
            return;
        }
        for (long done = 0, count; done < destination.length(); done += count) {
            long offset = (index + done * stride) * width;
            count = destination.runAt(done);
            if (goesUnpacked(destination, done, count)) {
                getRun(offset, stride, destination.slice(done, count).memory(), async);
            } else {
                count = Math.min(destination.length() - done, StagingBuffers.SIZE / width);
                MemorySegment staged = buffers.take();
                getRun(offset, stride, staged.asSlice(0, count * width), false);
                destination.write(done, count, staged, 0);
                buffers.give(staged);
            }
        }
    }

    private boolean goesUnpacked(LocalBuffer local, long done, long run) {
        return run * width >= LONG_RUN_BYTES || done + run == local.length();
    }

    private void putRun(long offset, long stride, MemorySegment source, boolean async) {
        if (async) {
            route.putAsync(offset, source);
        } else if (stride == 1) {
            route.put(offset, source);
        } else if (knowsWidth()) {
            route.putStrided(offset, stride * width, source, width);
        } else {
            for (long done = 0; done < source.byteSize(); done += width) {
                route.put(offset + done * stride, source.asSlice(done, width));
            }
        }
    }

    private void getRun(long offset, long stride, MemorySegment destination, boolean async) {
        if (async) {
            route.getAsync(offset, destination);
        } else if (stride == 1) {
            route.get(offset, destination);
        } else if (knowsWidth()) {
            route.getStrided(offset, stride * width, destination, width);
        } else {
            for (long done = 0; done < destination.byteSize(); done += width) {
                route.get(offset + done * stride, destination.asSlice(done, width));
            }
        }
    }

    private boolean knowsWidth() {
        return width != Short.BYTES || route.movesShorts();
    }
}
