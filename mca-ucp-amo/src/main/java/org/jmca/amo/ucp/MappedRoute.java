package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;

/** Atomics by this CPU, on elements of 8 bytes if {@code wide}, and else of 4. */
record MappedRoute(MemorySegment memory, boolean wide) implements AtomicRoute {
    @Override
    public MemorySegment mapped() {
        return memory;
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        fetch(op, offset, value);
    }

    @Override
    public long fetch(AtomicOp op, long offset, long value) {
        return wide ? op.fetchLong(memory, offset, value) : op.fetchInt(memory, offset, (int) value);
    }

    @Override
    public long read(long offset) {
        return Cpu.read(memory, offset, wide);
    }

    @Override
    public long compareAndExchange(long offset, long expected, long value) {
        return Cpu.compareAndExchange(memory, offset, wide, expected, value);
    }
}
