package org.jmca.spi.btl;

import java.lang.foreign.MemorySegment;

/**
 * The place of a payload that is still arriving. A transport keeps one and has the {@link Receiver} fill it in, so that
 * naming part of an array allocates nothing.
 */
public final class Landing {
    private MemorySegment memory = MemorySegment.NULL;
    private long offset;

    /** For transports. */
    public Landing() {}

    /**
     * Names the place, which may be in a Java array and need not be aligned. All threads must be able to write there.
     *
     * @return true, for the receiver to return
     */
    public boolean at(MemorySegment memory, long offset) {
        this.memory = memory;
        this.offset = offset;
        return true;
    }

    /** The memory that was named last. */
    public MemorySegment memory() {
        return memory;
    }

    /** Where the payload starts in {@link #memory}. */
    public long offset() {
        return offset;
    }

    /** Forgets the place, so that it does not keep an array alive. */
    public void clear() {
        memory = MemorySegment.NULL;
        offset = 0;
    }
}
