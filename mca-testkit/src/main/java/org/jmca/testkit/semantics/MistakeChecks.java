package org.jmca.testkit.semantics;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Wrong calls throw what the API says, do no harm, and leave the job able to go on. */
final class MistakeChecks {
    private MistakeChecks() {}

    /** One member makes the odd call. The message must show both, so it has both words. */
    private record Mismatch(Runnable usual, String usualWord, Runnable odd, String oddWord) {}

    static void mismatches(Pe pe) {
        tooShort(pe);
        if (pe.count == 1) {
            return;
        }
        for (int length : new int[] {3, 1234}) {
            long[] data = Buffer.blank(length + 1);
            for (Mismatch mismatch : mismatches(pe, data)) {
                Runnable call = pe.me == pe.common.nextInt(pe.count) ? mismatch.odd : mismatch.usual;
                String what = mismatch.usualWord + " against " + mismatch.oddWord;
                String message = Expect.throwing(ShmemException.class, what, call::run);
                for (String word : List.of(mismatch.usualWord, mismatch.oddWord)) {
                    Expect.that(message.toLowerCase(Locale.ROOT).contains(word), "\"" + message + "\" shows " + word);
                }
                Expect.equal(data, Buffer.blank(length + 1), "the data after " + what);
                Expect.equal(pe.world.allReduce(1, Op.SUM), pe.count, "a sum after " + what);
            }
        }
    }

    private static List<Mismatch> mismatches(Pe pe, long[] data) {
        Team team = pe.world;
        int length = data.length - 1;
        Span<long[]> span = Span.of(data).slice(0, length);
        Span<long[]> longer = Span.of(data);
        Span<double[]> doubles = Span.of(new double[length]);
        Runnable sum = () -> team.allReduce(span, span, Op.SUM);
        Runnable allocate = () -> pe.shmem.allocateLongs(length);
        return List.of(
                new Mismatch(sum, "allreduce", team::sync, "sync"),
                new Mismatch(sum, "allreduce", () -> team.broadcast(span, 0), "broadcast"),
                new Mismatch(sum, "allreduce", () -> team.scan(span, span, Op.SUM), "scan"),
                new Mismatch(sum, "sum", () -> team.allReduce(span, span, Op.MAX), "max"),
                new Mismatch(sum, "long", () -> team.allReduce(doubles, doubles, Op.SUM), "double"),
                new Mismatch(sum, "" + length, () -> team.allReduce(longer, longer, Op.SUM), "" + data.length),
                new Mismatch(() -> team.broadcast(span, 0), "root 0", () -> team.broadcast(span, 1), "root 1"),
                new Mismatch(team::sync, "sync", () -> joinBroadcast(team, span), "broadcast"),
                new Mismatch(team::sync, "sync", () -> team.split(0, 0), "split"),
                new Mismatch(team::sync, "sync", allocate, "allocate"),
                new Mismatch(allocate, "" + length, () -> pe.shmem.allocateLongs(data.length), "" + data.length),
                new Mismatch(allocate, "long", () -> pe.shmem.allocateDoubles(length), "double"));
    }

    private static void joinBroadcast(Team team, Span<long[]> span) {
        try {
            team.broadcastAsync(span, 0).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ShmemException cause ? cause : e;
        }
    }

    /** One destination is too short, which only the exchange can show, and every member throws. */
    private static void tooShort(Pe pe) {
        for (int block : new int[] {1, 200}) {
            boolean odd = pe.me == pe.common.nextInt(pe.count);
            Span<long[]> destination = Span.of(new long[block * pe.count - (odd ? 1 : 0)]);
            long[] counts = Buffer.filled(pe.count, block);
            Span<long[]> source = Span.of(new long[block * pe.count]);
            Expect.throwing(
                    ShmemException.class,
                    "concat into too little",
                    () -> pe.world.concat(destination, source.slice(0, block)));
            Expect.throwing(
                    ShmemException.class,
                    "allToAll into too little",
                    () -> pe.world.allToAll(destination, source, counts));
        }
    }

    /** Only one PE errs, so a call that sent anything would upset the collectives that follow. */
    static void mistakes(Pe pe) {
        LongArray longs = pe.shmem.allocateLongs(8);
        IntArray ints = pe.shmem.allocateInts(8);
        if (pe.me == pe.common.nextInt(pe.count)) {
            for (int target : new int[] {pe.me, pe.after(1), pe.after(-1)}) {
                Expect.allThrow(IndexOutOfBoundsException.class, "", badIndices(longs, ints, target));
            }
            Expect.allThrow(IndexOutOfBoundsException.class, "", badPes(pe, longs));
            Expect.allThrow(IllegalArgumentException.class, "", badArguments(pe, longs));
            try (Arena arena = Arena.ofConfined()) {
                Expect.allThrow(IllegalArgumentException.class, "", asyncOnConfined(pe, longs, arena.allocate(16, 8)));
            }
        }
        pe.shmem.barrier();
        Expect.equal(longs.toArray(), new long[8], "an array that only refused calls had as their target");
        ints.free();
        longs.free();
    }

    private static List<Expect.Action> badIndices(LongArray longs, IntArray ints, int target) {
        RemoteLongs remote = longs.on(target);
        Span<long[]> three = Span.of(new long[] {1, 2, 3});
        long wraps = 1L << 61; // Its offset in bytes overflows to 0.
        return List.of(
                () -> longs.get(8),
                () -> longs.get(wraps),
                () -> longs.set(-1, 1),
                () -> longs.await(8, _ -> true),
                () -> remote.get(8),
                () -> remote.get(wraps),
                () -> remote.put(-1, 1),
                () -> remote.put(wraps, 1),
                () -> remote.add(8, 1),
                () -> remote.add(wraps, 1),
                () -> remote.getAndSet(-1, 1),
                () -> remote.compareAndExchange(8, 0, 1),
                () -> ints.on(target).xor(8, 1),
                () -> ints.on(target).getAtomic(2 * wraps),
                () -> remote.put(6, three),
                () -> remote.put(wraps, three),
                () -> remote.put(Long.MAX_VALUE, three),
                () -> remote.get(-1, three),
                () -> remote.putAsync(6, three),
                () -> remote.getAsync(6, three),
                () -> remote.put(9, three.slice(0, 0)),
                () -> remote.putStrided(0, 4, three),
                () -> remote.putStrided(0, wraps, three),
                () -> remote.putStrided(2, Long.MAX_VALUE, three),
                () -> remote.getStrided(2, 3, three),
                () -> remote.putSignal(6, three, longs, 0, Signal.SET, 1),
                () -> remote.putSignal(0, three, longs, 8, Signal.SET, 1));
    }

    private static List<Expect.Action> badPes(Pe pe, LongArray longs) {
        Span<long[]> one = Span.of(new long[1]);
        return List.of(
                () -> longs.on(-1),
                () -> longs.on(pe.count),
                () -> pe.shmem.send(pe.count, new byte[1]),
                () -> pe.shmem.receive(-1),
                () -> pe.shmem.receive(pe.count),
                () -> pe.world.toPe(pe.count),
                () -> pe.world.broadcast(one, pe.count),
                () -> pe.world.reduce(one, one, Op.SUM, -1));
    }

    private static List<Expect.Action> badArguments(Pe pe, LongArray longs) {
        Team team = pe.world;
        RemoteLongs remote = longs.on(pe.after(1));
        Span<long[]> two = Span.of(new long[] {1, 2});
        Span<long[]> many = Span.of(new long[2 * pe.count + 1]);
        Span<long[]> blocks = many.slice(0, 2L * pe.count);
        Span<float[]> floats = Span.of(new float[2]);
        long[] negative = new long[pe.count];
        negative[0] = -1;
        return List.of(
                () -> pe.shmem.allocateLongs(-1),
                () -> Span.ofLongs(MemorySegment.ofArray(new long[2]).asSlice(0, 12)),
                () -> Span.ofLongs(Arena.ofAuto().allocate(32, 8).asSlice(4, 16)),
                () -> remote.putStrided(0, 0, two),
                () -> remote.getStrided(4, -1, two),
                () -> team.allReduce(1.0, Op.XOR),
                () -> team.allReduce(floats, floats, Op.AND),
                () -> team.allReduce(many.slice(0, 1), two, Op.SUM),
                () -> team.allReduce(many.slice(0, 2), many.slice(1, 2), Op.SUM),
                () -> team.scan(many.slice(1, 2), many.slice(0, 2), Op.SUM),
                () -> team.allGather(many.slice(0, 1), two),
                () -> team.allGather(blocks, blocks.slice(0, 2)),
                () -> team.gather(many.slice(0, 1), two, pe.me),
                () -> team.scatter(two, many.slice(0, 1), pe.me),
                () -> team.allToAll(blocks, blocks),
                () -> team.allToAll(many, two, new long[pe.count + 1]),
                () -> team.allToAll(many, two, negative),
                () -> team.strided(0, 1, pe.count + 1),
                () -> team.strided(0, 0, 2),
                () -> team.strided(0, -1, 2));
    }

    private static List<Expect.Action> asyncOnConfined(Pe pe, LongArray longs, MemorySegment memory) {
        Span<long[]> confined = Span.ofLongs(memory);
        Span<long[]> two = Span.of(new long[2]);
        return List.of(
                () -> longs.on(pe.me).putAsync(0, confined),
                () -> longs.on(pe.after(1)).getAsync(0, confined),
                () -> pe.world.broadcastAsync(confined, 0).join(),
                () -> pe.world.allReduceAsync(two, confined, Op.SUM).join(),
                () -> pe.world.allReduceAsync(confined, two, Op.SUM).join());
    }
}
