package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/**
 * One array on a PE that is not mapped, and the ways that lead there.
 *
 * @param start the array's location in the heap
 * @param writer through the relay if there is one, else by RDMA if there are rails, else by message
 * @param reader by RDMA if there are rails, else by message
 * @param stridedWriter by message even beside a rail, on which each element would be an operation of its own
 * @param indexed gathers and scatters, by message for the same reason
 */
public record RemoteRoute(
        int pe,
        long start,
        Writer writer,
        Reader reader,
        MessageWriter stridedWriter,
        MessageReader stridedReader,
        IndexedTransfers indexed,
        Ordering ordering,
        Progress progress)
        implements Route {
    @Override
    public @Nullable MemorySegment mapped() {
        return null;
    }

    @Override
    public boolean movesShorts() {
        return true;
    }

    @Override
    public void putValue(long offset, long value, int width) {
        writer.putValue(locate(offset), value, width);
    }

    @Override
    public long getValue(long offset, int width) {
        return reader.getValue(locate(offset), width);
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
            writer.put(locate(offset), source, blocking);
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
            reader.get(locate(offset), destination, blocking);
        }
    }

    @Override
    public void putStrided(long offset, long stride, MemorySegment source, int width) {
        if (stride == width || source.byteSize() <= width) {
            put(offset, source);
        } else {
            stridedWriter.copy(locate(offset), stride, source, width);
        }
    }

    @Override
    public void getStrided(long offset, long stride, MemorySegment destination, int width) {
        if (stride == width || destination.byteSize() <= width) {
            get(offset, destination);
        } else {
            stridedReader.getStrided(locate(offset), stride, destination, width);
        }
    }

    @Override
    public void putSignal(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        put(offset, source);
        signal(signals, signalOffset, op, value);
    }

    @Override
    public void putSignalAsync(
            long offset, MemorySegment source, AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        putAsync(offset, source);
        signal(signals, signalOffset, op, value);
    }

    @Override
    public void gather(int width, long[] words, int from, int count, Arrivals arrivals) {
        indexed.gather(start, width, words, from, count, arrivals);
    }

    @Override
    public void scatter(int width, long[] pairs, int from, int count) {
        indexed.scatter(start, width, pairs, from, count);
    }

    private void signal(AtomicRoute signals, long signalOffset, AtomicOp op, long value) {
        ordering.fence(pe);
        signals.post(op, signalOffset, value);
        progress.flush();
    }

    private long locate(long offset) {
        return start + Heap.locationOf(0, offset);
    }
}
