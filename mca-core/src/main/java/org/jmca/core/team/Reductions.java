package org.jmca.core.team;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** One team's reductions and scans, on checked arguments. Small data rides in the exchange. */
public final class Reductions {
    /** A leader that is not the root holds this much of a reduction at a time. */
    private static final long PARTIAL_BYTES = 1 << 20;

    private final Exchange exchange;
    private final Envelope envelope;
    private final int inlineSize;
    private @Nullable MemorySegment partials;
    private @Nullable Reducer reducer;

    Reductions(Exchange exchange) {
        this.exchange = exchange;
        this.envelope = exchange.envelope;
        this.inlineSize = exchange.services.inlineSize();
    }

    /** Reduces the bits of one long or double. */
    public long allReduce(long bits, Reduction reduction) {
        return allReduce(CallKind.ALL_REDUCE_ONE.signature(reduction, 0), 1, bits, reduction);
    }

    /** Reduces one word as part of another collective call. */
    public long allReduce(long signature, long argument, long bits, Reduction reduction) {
        exchange.begin(signature, argument, reduction);
        envelope.carryWord(bits);
        exchange.run();
        return envelope.word();
    }

    public void allReduce(MemorySegment destination, MemorySegment source, Reduction reduction) {
        open(CallKind.ALL_REDUCE, source, reduction, 0);
        exchange.run();
        exchange.finish(allReduceData(destination, source, reduction));
    }

    /** The same as an operation that somebody else drives. */
    public AsyncQueue.Operation allReduceLater(MemorySegment destination, MemorySegment source, Reduction reduction) {
        return new AsyncQueue.Operation(
                () -> open(CallKind.ALL_REDUCE, source, reduction, 0),
                () -> allReduceData(destination, source, reduction));
    }

    public void reduce(MemorySegment destination, MemorySegment source, Reduction reduction, int root) {
        open(CallKind.REDUCE, source, reduction, root);
        exchange.run();
        if (!isLocal(source)) {
            reduceInPieces(destination, source, reduction, root);
        } else if (exchange.rank == root) {
            takeResult(destination, source);
        }
    }

    public void scan(MemorySegment destination, MemorySegment source, Reduction reduction, boolean inclusive) {
        CallKind kind = inclusive ? CallKind.SCAN : CallKind.EXCLUSIVE_SCAN;
        long size = source.byteSize();
        boolean inline = size <= inlineSize / exchange.size;
        exchange.begin(kind.signature(reduction, 0), size / reduction.type().width(), Exchange.OVERLAY);
        if (inline) {
            envelope.carry((int) size * exchange.size);
            MemorySegment.copy(source, 0, envelope.payload(), size * exchange.rank, size);
        }
        exchange.run();
        if (inline) {
            foldInline(destination, reduction, inclusive ? exchange.rank + 1 : exchange.rank);
        } else if (exchange.size > 1) {
            exchange.finish(exchange.levels().whole().scan(destination, source, reduction, inclusive));
        } else {
            destination.copyFrom(source);
        }
        if (!inclusive && exchange.rank == 0) {
            fill(destination, reduction.type(), reduction.identity());
        }
    }

    private void open(CallKind kind, MemorySegment source, Reduction reduction, int root) {
        long size = source.byteSize();
        exchange.begin(kind.signature(reduction, root), size / reduction.type().width(), reduction);
        if (size <= inlineSize) {
            envelope.carry((int) size);
            envelope.payload().copyFrom(source);
        }
    }

    private Step allReduceData(MemorySegment destination, MemorySegment source, Reduction reduction) {
        if (isLocal(source)) {
            takeResult(destination, source);
            return Chain.NOTHING;
        }
        return exchange.levels().allReduce(destination, source, reduction);
    }

    /** Whether the result is at hand once the exchange has ended. */
    private boolean isLocal(MemorySegment source) {
        return source.byteSize() <= inlineSize || exchange.size == 1;
    }

    private void takeResult(MemorySegment destination, MemorySegment source) {
        long size = source.byteSize();
        MemorySegment.copy(size <= inlineSize ? envelope.payload() : source, 0, destination, 0, size);
    }

    private void reduceInPieces(MemorySegment destination, MemorySegment source, Reduction reduction, int root) {
        Levels levels = exchange.levels();
        for (long done = 0; done < source.byteSize(); done += PARTIAL_BYTES) {
            long size = Math.min(PARTIAL_BYTES, source.byteSize() - done);
            MemorySegment partial = exchange.rank == root
                    ? destination.asSlice(done, size)
                    : levels.holdsPartials() ? partials(size) : MemorySegment.NULL;
            exchange.finish(levels.reduce(partial, source.asSlice(done, size), reduction, root));
        }
    }

    private MemorySegment partials(long size) {
        if (partials == null || partials.byteSize() < size) {
            partials = Arena.ofAuto().allocate(size, Long.BYTES);
        }
        return partials.asSlice(0, size);
    }

    /** Combines the first blocks of the payload, in the place of the first. */
    private void foldInline(MemorySegment destination, Reduction reduction, int blocks) {
        long size = destination.byteSize();
        MemorySegment all = envelope.payload();
        for (int block = 1; block < blocks; block++) {
            reducer().combine(reduction, all, 0, all, 0, all, block * size, size);
        }
        MemorySegment.copy(all, 0, destination, 0, size);
    }

    private Reducer reducer() {
        if (reducer == null) {
            reducer = new Reducer();
        }
        return reducer;
    }

    private static void fill(MemorySegment memory, ElementType type, long bits) {
        if (type.width() == 1) {
            memory.fill((byte) bits);
            return;
        }
        for (long at = 0; at < memory.byteSize(); at += type.width()) {
            if (type.width() == Integer.BYTES) {
                memory.set(ValueLayout.JAVA_INT, at, (int) bits);
            } else {
                memory.set(ValueLayout.JAVA_LONG, at, bits);
            }
        }
    }
}
