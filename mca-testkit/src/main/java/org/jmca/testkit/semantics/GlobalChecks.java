package org.jmca.testkit.semantics;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.DoubleArray;
import org.jmca.shmem.GlobalArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShortArray;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Global arrays. Every PE can work out every other's calls, and so keeps a model of the whole array. */
final class GlobalChecks {
    private GlobalChecks() {}

    static void programs(Pe pe) {
        Type.ALL.forEach(type -> programs(pe, type));
        inPlace(pe);
    }

    private static <A> void programs(Pe pe, Type<A> type) {
        SymmetricArray<A> array = type.allocate(pe.shmem, 1 + Pe.anySize(pe.common, pe.maxBytes() / 64));
        GlobalArray<A> global = array.global();
        Expect.equal(global.length(), array.length() * pe.count, "the global length");
        long[] model = new long[(int) global.length()];
        Op op = Pe.pick(pe.common, type.ops());
        for (int round = 0; round < Math.ceilDiv(pe.scale, 4); round++) {
            scatter(pe, type, global, model, op);
            if (BulkAtomicChecks.TYPES.contains(type)) {
                accumulate(pe, type, global, model, op);
            }
            int length = (int) array.length();
            Expect.equal(type.read(array), Arrays.copyOfRange(model, pe.me * length, (pe.me + 1) * length), "" + array);
            gather(pe, type, global, model);
            pe.shmem.barrier();
        }
        array.free();
    }

    /**
     * Writes operands of the operation that follows, so that its result does not depend on the order. All who write to
     * one index write the same.
     */
    private static <A> void scatter(Pe pe, Type<A> type, GlobalArray<A> global, long[] model, Op op) {
        long seed = pe.common.nextLong();
        long[] values = type.operands(op, seed, 0, model.length);
        for (int member = 0; member < pe.count; member++) {
            long[] indices = indices(seed + member, pe.maxBytes() / Long.BYTES, model.length);
            Arrays.stream(indices).forEach(index -> model[(int) index] = values[(int) index]);
            if (member == pe.me) {
                Buffer<long[]> at = pe.buffer(Type.LONGS, indices);
                Buffer<A> source = pe.buffer(type, pick(values, indices));
                global.scatter(at.span(), source.span());
                at.spoil();
                source.spoil();
            }
        }
        pe.shmem.barrier();
        pe.buffers.reset();
    }

    private static <A> void accumulate(Pe pe, Type<A> type, GlobalArray<A> global, long[] model, Op op) {
        long seed = pe.common.nextLong();
        // In floating point, long chains would round, and so depend on the order.
        int most = Math.min(BulkAtomicChecks.longestRun(pe, type), type.floating() ? 4 * model.length : pe.maxBytes());
        for (int member = 0; member < pe.count; member++) {
            long[] indices = indices(seed + member, most, model.length);
            long[] operands = type.operands(op, seed, member, indices.length);
            for (int i = 0; i < indices.length; i++) {
                model[(int) indices[i]] = type.combine(op, model[(int) indices[i]], operands[i]);
            }
            if (member == pe.me) {
                Buffer<A> source = pe.buffer(type, operands);
                global.accumulate(pe.buffer(Type.LONGS, indices).span(), source.span(), op);
                source.spoil();
            }
        }
        pe.shmem.barrier();
        pe.buffers.reset();
    }

    private static <A> void gather(Pe pe, Type<A> type, GlobalArray<A> global, long[] model) {
        long[] indices = indices(pe.own.nextLong(), pe.maxBytes() / Long.BYTES, model.length);
        Buffer<A> destination = pe.buffer(type, Buffer.blank(indices.length));
        global.gather(destination.span(), pe.buffer(Type.LONGS, indices).span());
        destination.expect(pick(model, indices), "a gather from " + global);
        pe.buffers.reset();
    }

    /** Follows links, with the indices as the destination. */
    private static void inPlace(Pe pe) {
        LongArray links = pe.shmem.allocateLongs(7);
        long length = links.global().length();
        for (int i = 0; i < links.length(); i++) {
            links.set(i, (7L * pe.me + i + 5) % length);
        }
        pe.shmem.barrier();
        long[] indices = indices(pe.own.nextLong(), pe.maxBytes() / Long.BYTES, (int) length);
        Buffer<long[]> both = pe.buffer(Type.LONGS, indices);
        links.global().gather(both.span(), both.span());
        both.expect(Arrays.stream(indices).map(index -> (index + 5) % length).toArray(), "a gather in place");
        pe.buffers.reset();
        links.free();
    }

    /** Each call throws, and leaves every copy as it was. */
    static void mistakes(Pe pe) {
        LongArray array = pe.shmem.allocateLongs(4);
        LongArray large = pe.shmem.allocateLongs(30_000);
        DoubleArray doubles = pe.shmem.allocateDoubles(1);
        ShortArray shorts = pe.shmem.allocateShorts(1);
        ByteArray empty = pe.shmem.allocateBytes(0);
        badIndices(pe, array.global());
        badIndices(pe, large.global());
        badRuns(pe, array);

        Span<long[]> first = Span.of(new long[1]);
        Span<long[]> three = Span.of(new long[3]);
        Span<short[]> one = Span.of(new short[] {1});
        refused("unequal lengths", () -> array.global().scatter(first, three));
        refused("a partial overlap", () -> array.global().gather(three.slice(0, 2), three.slice(1, 2)));
        refused("XOR of doubles", () -> doubles.global().accumulate(first, Span.of(new double[] {1}), Op.XOR));
        refused("a sum of shorts", () -> shorts.global().accumulate(first, one, Op.SUM));
        refused("a run of shorts", () -> shorts.on(pe.after(1)).accumulate(0, one, Op.SUM));
        refused("an exchange of shorts", () -> shorts.on(pe.after(1)).compareAndExchangeAsync(0, one, one, one));
        empty.global().gather(Span.of(new byte[0]), Span.of(new long[0]));
        outside("an empty array", () -> empty.global().gather(Span.of(new byte[1]), first));
        pe.shmem.barrier();
        Expect.equal(array.toArray(), new long[4], "the array after refused calls");
        Expect.equal(large.get(0), 0, "the large array after refused calls");

        GlobalArray<long[]> global = array.global();
        empty.free();
        shorts.free();
        doubles.free();
        large.free();
        array.free();
        Expect.throwing(IllegalStateException.class, "a gather after free", () -> global.gather(first, first));
    }

    /** The bad index comes last, behind more good ones than one batch holds. */
    private static void badIndices(Pe pe, GlobalArray<long[]> global) {
        long[] indices = Buffer.filled(40_000, global.length() / pe.count * pe.after(1));
        long[] ones = Buffer.filled(indices.length, 1);
        for (long bad : new long[] {global.length(), -1, Long.MIN_VALUE}) {
            indices[indices.length - 1] = bad;
            outside("a scatter", () -> global.scatter(Span.of(indices), Span.of(ones)));
            outside("an accumulate", () -> global.accumulate(Span.of(indices), Span.of(ones), Op.SUM));
            String message = outside("a gather", () -> global.gather(Span.of(ones), Span.of(indices)));
            Expect.that(message.contains("element 39999 of the indices is " + bad), message + " names the index");
            Expect.equal(ones[0], 1, "the destination of a refused gather");
        }
    }

    private static void badRuns(Pe pe, LongArray array) {
        RemoteLongs next = array.on(pe.after(1));
        Span<long[]> ones = Span.of(new long[] {1, 1, 1});
        outside("a run past the end", () -> next.accumulate(2, ones, Op.SUM));
        refused("a short previous", () -> next.getAndSetAsync(0, ones, Span.of(new long[2])));
        refused("a short expected", () -> next.compareAndExchangeAsync(0, Span.of(new long[2]), ones, ones));
        refused("a shifted previous", () -> next.getAndSetAsync(0, ones.slice(0, 2), ones.slice(1, 2)));
        refused("previous in the run", () -> array.on(pe.me).getAndSetAsync(0, ones, array.slice(1, 3)));
        try (Arena confined = Arena.ofConfined()) {
            Span<long[]> previous = Span.ofLongs(confined.allocate(24, 8));
            refused("a confined previous", () -> next.getAndAccumulateAsync(0, ones, Op.SUM, previous));
        }
    }

    private static void refused(String what, Expect.Action action) {
        Expect.throwing(IllegalArgumentException.class, what, action);
    }

    private static String outside(String what, Expect.Action action) {
        return Expect.throwing(IndexOutOfBoundsException.class, what, action);
    }

    private static long[] indices(long seed, int most, int length) {
        SplittableRandom random = new SplittableRandom(seed);
        return random.longs(random.nextInt(3) == 0 ? most : Pe.anySize(random, most), 0, length)
                .toArray();
    }

    private static long[] pick(long[] values, long[] indices) {
        return Arrays.stream(indices).map(index -> values[(int) index]).toArray();
    }
}
