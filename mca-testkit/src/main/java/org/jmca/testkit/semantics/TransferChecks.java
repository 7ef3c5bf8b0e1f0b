package org.jmca.testkit.semantics;

import java.util.Arrays;
import java.util.List;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.DoubleArray;
import org.jmca.shmem.FloatArray;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Remote;
import org.jmca.shmem.ShortArray;
import org.jmca.shmem.Signal;
import org.jmca.shmem.SymmetricArray;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Buffers;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Puts and gets of every form. In each round all PEs write the same distance ahead, so each has one writer. */
final class TransferChecks {
    private static final int WIDEST_STRIDE = 5;
    private static final int SLACK = 16;

    private TransferChecks() {}

    static void elements(Pe pe) {
        ByteArray bytes = pe.shmem.allocateBytes(pe.count);
        ShortArray shorts = pe.shmem.allocateShorts(pe.count);
        IntArray ints = pe.shmem.allocateInts(pe.count);
        LongArray longs = pe.shmem.allocateLongs(pe.count);
        FloatArray floats = pe.shmem.allocateFloats(pe.count);
        DoubleArray doubles = pe.shmem.allocateDoubles(pe.count);
        long seed = pe.common.nextLong();
        long[] mine = Type.LONGS.values(seed, pe.me, pe.count);
        for (int target = 0; target < pe.count; target++) {
            bytes.on(target).put(pe.me, (byte) mine[target]);
            shorts.on(target).put(pe.me, (short) mine[target]);
            ints.on(target).put(pe.me, (int) mine[target]);
            longs.on(target).put(pe.me, mine[target]);
            floats.on(target).put(pe.me, (float) mine[target]);
            doubles.on(target).put(pe.me, (double) mine[target]);
        }
        pe.shmem.barrier();
        for (int source = 0; source < pe.count; source++) {
            long value = Type.LONGS.values(seed, source, pe.count)[pe.me];
            Expect.equal(
                    List.of(
                            bytes.get(source),
                            shorts.get(source),
                            ints.get(source),
                            longs.get(source),
                            floats.get(source),
                            doubles.get(source)),
                    inAllTypes(value),
                    "what PE " + source + " put");
            bytes.set(source, (byte) ~value);
            shorts.set(source, (short) ~value);
            ints.set(source, (int) ~value);
            longs.set(source, ~value);
            floats.set(source, (float) ~value);
            doubles.set(source, (double) ~value);
        }
        pe.world.sync();
        for (int target = 0; target < pe.count; target++) {
            Expect.equal(
                    List.of(
                            bytes.on(target).get(pe.me),
                            shorts.on(target).get(pe.me),
                            ints.on(target).get(pe.me),
                            longs.on(target).get(pe.me),
                            floats.on(target).get(pe.me),
                            doubles.on(target).get(pe.me)),
                    inAllTypes(~mine[target]),
                    "what PE " + target + " set");
        }
        List.of(bytes, shorts, ints, longs, floats, doubles).forEach(SymmetricArray::free);
    }

    private static List<Number> inAllTypes(long value) {
        return List.of((byte) value, (short) value, (int) value, value, (float) value, (double) value);
    }

    static void transfers(Pe pe) {
        Type.ALL.forEach(type -> transfers(pe, type));
    }

    private static <A> void transfers(Pe pe, Type<A> type) {
        SymmetricArray<A> array = type.allocate(pe.shmem, pe.maxBytes() / type.width() + 2 * SLACK);
        List<Integer> sizes = pe.sizes();
        int turn = pe.common.nextInt(1000);
        for (int bytes : sizes) {
            for (boolean async : new boolean[] {false, true}) {
                List<Buffers.Kind> kinds = async ? Buffers.SHARED_KINDS : Buffers.ALL_KINDS;
                transfer(pe, type, array, bytes / type.width(), async, kinds.get((turn + pe.me) % kinds.size()));
            }
            turn++;
        }
        array.free();
    }

    private static <A> void transfer(
            Pe pe, Type<A> type, SymmetricArray<A> array, int length, boolean async, Buffers.Kind kind) {
        pe.buffers.reset();
        int distance = pe.common.nextInt(pe.count);
        int index = pe.common.nextInt(SLACK);
        long seed = pe.common.nextLong();
        long[] expected = type.read(array.slice(0, length + 2L * SLACK));
        System.arraycopy(type.values(seed, pe.after(-distance), length), 0, expected, index, length);
        pe.world.sync();

        long[] mine = type.values(seed, pe.me, length);
        Remote<A> remote = array.on(pe.after(distance));
        Buffer<A> source = pe.buffers.make(type, kind, mine);
        Buffer<A> destination = pe.buffers.make(type, kind, Buffer.blank(length));
        if (async) {
            remote.putAsync(index, source.span());
            pe.shmem.quiet();
            source.spoil();
            remote.getAsync(index, destination.span());
            pe.shmem.quiet();
        } else {
            remote.put(index, source.span());
            source.spoil();
            pe.shmem.quiet();
            remote.get(index, destination.span());
        }
        String what = (async ? "async " : "") + "put and get with PE " + pe.after(distance);
        destination.expect(mine, what);
        pe.world.sync();
        Expect.equal(type.read(array.slice(0, expected.length)), expected, "the target of a put of " + type);
    }

    static void strided(Pe pe) {
        Type.ALL.forEach(type -> strided(pe, type));
    }

    private static <A> void strided(Pe pe, Type<A> type) {
        int most = Math.min(pe.maxBytes(), 80 * 1024) / type.width();
        SymmetricArray<A> array = type.allocate(pe.shmem, most * WIDEST_STRIDE + SLACK);
        for (int length : new int[] {0, 1, 7, 1 + Pe.anySize(pe.common, most - 1), most}) {
            pe.buffers.reset();
            int distance = pe.common.nextInt(pe.count);
            int stride = pe.common.nextInt(1, WIDEST_STRIDE + 1);
            // The last element is sometimes the array's last, although a whole stride after it would not fit.
            int last = (int) array.length() - 1 - Math.max(0, length - 1) * stride;
            int index = pe.common.nextBoolean() ? last : pe.common.nextInt(SLACK);
            long seed = pe.common.nextLong();
            long[] expected = type.read(array);
            long[] theirs = type.values(seed, pe.after(-distance), length);
            for (int i = 0; i < length; i++) {
                expected[index + i * stride] = theirs[i];
            }
            pe.world.sync();

            long[] mine = type.values(seed, pe.me, length);
            Buffer<A> source = pe.buffer(type, mine);
            array.on(pe.after(distance)).putStrided(index, stride, source.span());
            source.spoil();
            pe.shmem.barrier();
            Expect.equal(type.read(array), expected, "the target of a put of " + type + " with stride " + stride);
            Buffer<A> destination = pe.buffer(type, Buffer.blank(length));
            array.on(pe.after(distance)).getStrided(index, stride, destination.span());
            destination.expect(mine, "a get with stride " + stride);
        }
        array.free();
    }

    static void signals(Pe pe) {
        Type.ALL.forEach(type -> signals(pe, type));
    }

    /** The signal alone says that the data has come: there is no fence, quiet or barrier in between. */
    private static <A> void signals(Pe pe, Type<A> type) {
        SymmetricArray<A> array = type.allocate(pe.shmem, pe.maxBytes() / type.width() + 1);
        LongArray signals = pe.shmem.allocateLongs(3);
        long signal = 0;
        for (int bytes : pe.sizes()) {
            pe.buffers.reset();
            int length = bytes / type.width();
            int distance = pe.common.nextInt(pe.count);
            long seed = pe.common.nextLong();
            Signal how = pe.common.nextBoolean() ? Signal.SET : Signal.ADD;
            long value = pe.common.nextLong();
            long before = signal;
            signal = how == Signal.SET ? value : signal + value;

            Buffer<A> source = pe.buffer(type, type.values(seed, pe.me, length));
            array.on(pe.after(distance)).putSignal(1, source.span(), signals, 1, how, value);
            source.spoil();
            Expect.equal(signals.await(1, now -> now != before), signal, "the signal after " + how);
            long[] arrived = type.read(array.slice(1, length));
            Expect.equal(arrived, type.values(seed, pe.after(-distance), length), "signalled data of " + type);
            pe.world.sync();
        }
        Expect.that(Arrays.equals(signals.toArray(), new long[] {0, signal, 0}), "only the signal's element changed");
        signals.free();
        array.free();
    }
}
