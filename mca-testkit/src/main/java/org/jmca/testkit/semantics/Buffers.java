package org.jmca.testkit.semantics;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;

/** Makes spans of every kind, from memory that is allocated once. For the PE's main thread. */
final class Buffers implements AutoCloseable {
    static final List<Kind> ALL_KINDS = List.of(Kind.values());
    static final List<Kind> SHARED_KINDS = ALL_KINDS.subList(0, Kind.CONFINED.index());

    private static final int ROOM_IN_LARGEST_SPANS = 4;
    private static final int WIDEST_MARGIN = 3;

    private final Arena shared = Arena.ofShared();
    private final Arena confined = Arena.ofConfined();
    private final Map<Type<?>, SymmetricArray<?>> symmetric = new HashMap<>();
    private final MemorySegment sharedMemory;
    private final MemorySegment confinedMemory;
    private long used;
    private int made;

    enum Kind {
        ARRAY,
        ARRAY_SLICE,
        HEAP_SEGMENT,
        SYMMETRIC,
        NATIVE,
        CONFINED;

        int index() {
            return List.of(values()).indexOf(this);
        }
    }

    Buffers(Shmem shmem, int largestSpan) {
        int bytes = ROOM_IN_LARGEST_SPANS * largestSpan + 1024 * shmem.nPes();
        sharedMemory = shared.allocate(bytes, 8);
        confinedMemory = confined.allocate(bytes, 8);
        for (Type<?> type : Type.ALL) {
            symmetric.put(type, type.allocate(shmem, bytes / type.width()));
        }
    }

    /** Ends the life of all spans made so far. */
    void reset() {
        used = 0;
    }

    <A> Buffer<A> make(Type<A> type, Kind kind, long[] bits) {
        // Margins differ, so that spans start at every alignment that their elements allow.
        int margin = kind == Kind.ARRAY ? 0 : 1 + made++ % WIDEST_MARGIN;
        Span<A> whole = whole(type, kind, bits.length + 2 * margin);
        long[] all = new long[bits.length + 2 * margin];
        Arrays.fill(all, Buffer.GUARD);
        System.arraycopy(bits, 0, all, margin, bits.length);
        type.write(whole, all);
        return new Buffer<>(type, kind, margin == 0 ? whole : whole.slice(margin, bits.length), whole, margin);
    }

    private <A> Span<A> whole(Type<A> type, Kind kind, int length) {
        long start = used;
        long bytes = (long) length * type.width();
        used += (bytes + 7) & -8;
        return switch (kind) {
            case ARRAY, ARRAY_SLICE -> type.onHeap().apply(length);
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
