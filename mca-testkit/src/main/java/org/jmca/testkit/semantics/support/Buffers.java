package org.jmca.testkit.semantics.support;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;

/** Makes spans of every kind, from memory that is allocated once. For the PE's main thread. */
public final class Buffers implements AutoCloseable {
    public static final List<Kind> ALL_KINDS = List.of(Kind.values());
    public static final List<Kind> SHARED_KINDS =
            ALL_KINDS.stream().filter(kind -> kind != Kind.CONFINED).toList();
    public static final List<Kind> DENSE_KINDS =
            ALL_KINDS.stream().filter(kind -> kind != Kind.STRIDED).toList();

    private static final int ROOM_IN_LARGEST_SPANS = 4;
    private static final int WIDEST_MARGIN = 3;
    private static final List<Integer> BLOCKS = List.of(1, 3, 1, 2, 2100);

    private final Arena shared = Arena.ofShared();
    private final Arena confined = Arena.ofConfined();
    private final Map<Type<?>, SymmetricArray<?>> symmetric = new HashMap<>();
    private final MemorySegment sharedMemory;
    private final MemorySegment confinedMemory;
    private long used;
    private int made;
    private int strided;

    public enum Kind {
        ARRAY,
        ARRAY_SLICE,
        HEAP_SEGMENT,
        SYMMETRIC,
        NATIVE,
        STRIDED,
        CONFINED
    }

    public Buffers(Shmem shmem, int largestSpan) {
        int bytes = ROOM_IN_LARGEST_SPANS * largestSpan + 1024 * shmem.nPes();
        sharedMemory = shared.allocate(bytes, 8);
        confinedMemory = confined.allocate(bytes, 8);
        for (Type<?> type : Type.ALL) {
            symmetric.put(type, type.allocate(shmem, bytes / type.width()));
        }
    }

    /** Ends the life of all spans made so far. */
    public void reset() {
        used = 0;
    }

    public <A> Buffer<A> make(Type<A> type, Kind kind, long[] bits) {
        // Margins differ, so that spans start at every alignment that their elements allow.
        int margin = kind == Kind.ARRAY ? 0 : 1 + made++ % WIDEST_MARGIN;
        int block = kind == Kind.STRIDED ? BLOCKS.get(strided++ % BLOCKS.size()) : Math.max(1, bits.length);
        int stride = kind == Kind.STRIDED ? block + margin : block;
        int blocks = Math.ceilDiv(bits.length, block);
        IntUnaryOperator positions = i -> margin + i / block * stride + i % block;
        long[] all = Buffer.filled(blocks * stride + 2 * margin, Buffer.GUARD);
        for (int i = 0; i < bits.length; i++) {
            all[positions.applyAsInt(i)] = bits[i];
        }
        Span<A> whole = whole(type, kind, all.length);
        type.write(whole, all);
        Span<A> span = margin == 0
                ? whole
                : whole.strided(margin, stride, blocks, block).slice(0, bits.length);
        return new Buffer<>(type, kind, span, whole, positions);
    }

    private <A> Span<A> whole(Type<A> type, Kind kind, int length) {
        long start = used;
        long bytes = (long) length * type.width();
        used += kind == Kind.STRIDED ? 0 : (bytes + 7) & -8;
        return switch (kind) {
            case ARRAY, ARRAY_SLICE, STRIDED -> type.onHeap().apply(length);
            case HEAP_SEGMENT -> type.over().apply(type.onHeap().apply(length).segment());
            case SYMMETRIC -> symmetric(type).slice(start / type.width(), length);
            case NATIVE -> type.over().apply(sharedMemory.asSlice(start, bytes));
            case CONFINED -> type.over().apply(confinedMemory.asSlice(start, bytes));
        };
    }

    @SuppressWarnings("unchecked") // Each array is kept under the type that allocated it.
    private <A> Span<A> symmetric(Type<A> type) {
        return (Span<A>) Objects.requireNonNull(symmetric.get(type));
    }

    /** Leaves the symmetric arrays to {@code Shmem.close}, since freeing is collective and a check may have failed. */
    @Override
    public void close() {
        confined.close();
        shared.close();
    }
}
