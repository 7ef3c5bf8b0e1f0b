package org.jmca.testkit.semantics;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Remote;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;
import org.jmca.shmem.SymmetricLock;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Buffers;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Spans, and the life of symmetric memory. */
final class MemoryChecks {
    private MemoryChecks() {}

    static void spans(Pe pe) {
        for (Type<?> type : Type.ALL) {
            for (Buffers.Kind kind : Buffers.ALL_KINDS) {
                span(pe, type, kind);
            }
        }
        long[] array = {1, 2, 3};
        Span<long[]> span = Span.of(array);
        span.slice(1, 1).copyFrom(Span.of(new long[] {9}));
        span.toArray()[0] = 7;
        Expect.equal(array, new long[] {1, 9, 3}, "an array behind a view and a copy");
        Expect.equal(span.slice(1, 2).toArray(), new long[] {9, 3}, "a slice's toArray");
        Expect.equal(Span.of(new float[] {1, 2}).slice(1, 1).toArray()[0], (Object) 2f, "a float");
        Expect.equal(Span.of(new double[] {1, 2}).slice(1, 1).toArray()[0], (Object) 2d, "a double");
        Expect.equal(Span.of(new int[] {1, 2}).slice(1, 1).toArray()[0], 2, "an int");
        Expect.equal(Span.of(new short[] {1, 2}).slice(1, 1).toArray()[0], 2, "a short");
        Expect.equal(span.strided(0, 2, 2).toArray(), new long[] {1, 3}, "a view's toArray");
        Expect.equal(Span.of(new byte[] {1, 2}).slice(1, 1).toArray()[0], 2, "a byte");
    }

    private static <A> void span(Pe pe, Type<A> type, Buffers.Kind kind) {
        pe.buffers.reset();
        long[] bits = type.values(pe.own.nextLong(), 0, 20);
        Buffer<A> buffer = pe.buffers.make(type, kind, bits);
        Span<A> span = buffer.span();
        Expect.equal(span.length(), 20, "the length");
        if (kind != Buffers.Kind.STRIDED) {
            Expect.equal(span.segment().byteSize(), 20L * type.width(), "the segment's size");
        }
        long[] picked = {bits[1], bits[2], bits[8], bits[9], bits[15], bits[16]};
        Expect.equal(type.read(span.strided(1, 7, 3, 2)), picked, "a strided view");
        Expect.throwing(UnsupportedOperationException.class, "the segment of a view", span.strided(0, 2, 2)::segment);
        Expect.throwing(IndexOutOfBoundsException.class, "a view past the end", () -> span.strided(2, 9, 3));
        Expect.throwing(IllegalArgumentException.class, "blocks that overlap", () -> span.strided(0, 1, 2, 2));
        Expect.equal(type.read(span.slice(3, 9).slice(2, 4)), Arrays.copyOfRange(bits, 5, 9), "a slice of a slice");
        Expect.equal(span.slice(20, 0).length(), 0, "an empty slice at the end");
        long[] fresh = type.values(pe.own.nextLong(), 0, 5);
        span.slice(7, 5).copyFrom(pe.buffer(type, fresh).span());
        System.arraycopy(fresh, 0, bits, 7, 5);
        buffer.expect(bits, "copyFrom");
        Expect.throwing(IndexOutOfBoundsException.class, "a slice past the end", () -> span.slice(19, 2));
        Expect.throwing(IndexOutOfBoundsException.class, "a slice before the start", () -> span.slice(-1, 2));
    }

    /** Arrays come and go in random order; each starts zeroed, and none overlaps another. */
    static void zeroed(Pe pe) {
        record Live(SymmetricArray<?> array, byte fill) {}
        List<Live> live = new ArrayList<>();
        for (int round = 1; round <= 6 + 4 * pe.scale; round++) {
            Type<?> type = Pe.pick(pe.common, Type.ALL);
            int length = round == 2 ? 0 : Pe.anySize(pe.common, 8 * pe.maxBytes()) / type.width();
            SymmetricArray<?> array = allocateZeroed(pe, type, length);
            array.segment().fill((byte) round);
            live.add(new Live(array, (byte) round));
            while (!live.isEmpty() && pe.common.nextInt(5) < 2) {
                Live old = live.remove(pe.common.nextInt(live.size()));
                expectFilled(old.array.segment(), old.fill, "an array that others were allocated beside");
                old.array.free();
            }
        }
        live.forEach(old -> old.array.free());

        // Freeing completes what is on its way, so nothing lands in the next array.
        for (int round = 0; round < 2 * pe.scale; round++) {
            LongArray array = pe.shmem.allocateLongs(512);
            expectFilled(array.segment(), (byte) 0, "reused memory");
            pe.world.sync();
            array.on(pe.after(1)).put(1, Span.of(Buffer.blank(511)));
            array.on(pe.after(-1)).add(0, 1);
            array.free();
        }
    }

    private static <A> SymmetricArray<A> allocateZeroed(Pe pe, Type<A> type, int length) {
        SymmetricArray<A> array = type.allocate(pe.shmem, length);
        Expect.equal(array.length(), length, "the length");
        expectFilled(array.segment(), (byte) 0, "a new array");
        Span<A> tail = type.onHeap().apply(Math.min(length, 16));
        array.on(pe.after(1)).get(length - tail.length(), tail);
        expectFilled(tail.segment(), (byte) 0, "a peer's new array");
        pe.world.sync();
        return array;
    }

    private static void expectFilled(MemorySegment memory, byte fill, String what) {
        MemorySegment filled =
                MemorySegment.ofArray(new byte[(int) memory.byteSize()]).fill(fill);
        Expect.equal(memory.mismatch(filled), -1, what + ": the first byte that is not " + fill);
    }

    static void freed(Pe pe) {
        LongArray array = pe.shmem.allocateLongs(8);
        LongArray other = pe.shmem.allocateLongs(8);
        Span<long[]> slice = array.slice(2, 4);
        Span<long[]> view = array.strided(0, 2, 4);
        MemorySegment segment = array.segment();
        RemoteLongs remote = array.on(pe.after(1));
        RemoteLongs own = array.on(pe.me);
        Remote<long[]> alive = other.on(pe.after(1));
        Span<long[]> local = Span.of(new long[4]);
        remote.put(0, 1);
        remote.add(1, 1);
        array.free();
        List<Expect.Action> uses = List.of(
                () -> array.get(0),
                () -> array.set(0, 1),
                () -> array.get(0L),
                () -> array.set(0L, 1),
                () -> alive.put(0, view),
                () -> alive.get(0, view),
                () -> pe.world.broadcast(view, 0),
                () -> array.await(0, _ -> true),
                () -> array.on(0).get(0),
                array::toArray,
                slice::toArray,
                () -> slice.copyFrom(local),
                () -> segment.get(ValueLayout.JAVA_LONG, 0),
                () -> own.put(0, 1),
                () -> remote.get(0),
                () -> remote.put(0, 1),
                () -> remote.add(0, 1),
                () -> remote.getAndAdd(0, 1),
                () -> remote.put(0, local),
                () -> remote.getAsync(0, local),
                () -> remote.putStrided(0, 2, local),
                () -> alive.put(0, slice),
                () -> alive.get(0, slice),
                () -> alive.putAsync(0, slice),
                () -> pe.world.broadcast(slice, 0),
                () -> pe.world.allReduce(local, slice, Op.SUM));
        Expect.allThrow(IllegalStateException.class, "", uses);
        SymmetricLock lock = pe.shmem.allocateLock();
        lock.free();
        Expect.throwing(IllegalStateException.class, "locking a freed lock", lock::lock);
        pe.shmem.barrier();
        Expect.equal(other.toArray(), new long[8], "an array that only refused calls had as their target");
        other.free();
    }
}
