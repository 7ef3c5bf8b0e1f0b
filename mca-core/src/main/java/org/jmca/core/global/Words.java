package org.jmca.core.global;

import java.lang.foreign.MemorySegment;
import org.jmca.core.heap.StagingBuffers;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/** A round's working memory, with a long for each index or element, so that one set of loops serves every type. */
final class Words {
    static final int STAGED = StagingBuffers.SIZE / Long.BYTES;

    final long[] array;
    private final MemorySegment memory;
    private final StagingBuffers staging;

    /** Has room for at least so many. */
    Words(StagingBuffers staging, int count) {
        this.staging = staging;
        this.memory = count <= STAGED ? staging.take() : MemorySegment.ofArray(new long[count]);
        this.array = (long[]) memory.heapBase().orElseThrow();
    }

    /** The Java array in which a buffer's elements lie side by side, if it is one of longs. */
    static long @Nullable [] arrayOf(LocalBuffer buffer) {
        boolean packed = !buffer.hasGaps()
                && buffer.width() == Long.BYTES
                && buffer.memory().address() % Long.BYTES == 0;
        return packed && buffer.memory().heapBase().orElse(null) instanceof long[] array ? array : null;
    }

    /** Where an element lies in {@link #arrayOf}. */
    static int positionOf(LocalBuffer buffer, long index) {
        return (int) (buffer.memory().address() / Long.BYTES + index);
    }

    /** Sets {@code count} words, from {@code at} on, to the source's elements from {@code from} on. */
    void load(int at, LocalBuffer source, long from, int count) {
        if (source.width() == Long.BYTES) {
            source.read(from, count, memory, (long) at * Long.BYTES);
            return;
        }
        for (int i = 0; i < count; i++) {
            array[at + i] = source.get(from + i);
        }
    }

    /** Sets the destination's elements, from {@code from} on, to the first {@code count} words. */
    void store(LocalBuffer destination, long from, int count) {
        if (destination.width() == Long.BYTES) {
            destination.write(from, count, memory, 0);
            return;
        }
        for (int i = 0; i < count; i++) {
            destination.set(from + i, array[i]);
        }
    }

    /** Not for a call that has thrown, whose replies may still arrive here. */
    void release() {
        if (array.length == STAGED) {
            staging.give(memory);
        }
    }
}
