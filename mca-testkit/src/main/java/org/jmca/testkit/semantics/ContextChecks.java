package org.jmca.testkit.semantics;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.ShmemContext;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Contexts and the calls that complete them, async signals, and mapped copies. */
final class ContextChecks {
    private ContextChecks() {}

    static void contexts(Pe pe) {
        int length = pe.maxBytes() / 16;
        LongArray data = pe.shmem.allocateLongs(length);
        LongArray signals = pe.shmem.allocateLongs(1);
        int distance = 1 + pe.common.nextInt(pe.count);
        ShmemContext context = pe.shmem.newContext();
        RemoteLongs remote = data.on(pe.after(distance), context);
        signal(pe, remote, data, signals, distance);
        List<Runnable> completions =
                List.of(context::quiet, pe.shmem::quiet, () -> pe.shmem.quiet(pe.after(distance)), context::close);
        for (Runnable completion : completions) {
            orderAndComplete(pe, context, remote, data, distance, completion);
        }
        refuseAfterClose(pe, context, remote, data);
        segments(pe, signals);
        signals.free();
        data.free();
    }

    private static void signal(Pe pe, RemoteLongs remote, LongArray data, LongArray signals, int distance) {
        for (int round = 1; round <= 3; round++) {
            long due = round;
            long seed = pe.common.nextLong();
            int count = Pe.anySize(pe.common, (int) data.length());
            Buffer<long[]> source = pe.sharedBuffer(Type.LONGS, Type.LONGS.values(seed, pe.me, count));
            remote.putSignalAsync(0, source.span(), signals, 0, Signal.ADD, 1);
            signals.await(0, arrived -> arrived == due);
            long[] sent = Type.LONGS.values(seed, pe.after(-distance), count);
            Expect.equal(data.slice(0, count).toArray(), sent, "the data of an async signal");
            pe.shmem.barrier();
            pe.buffers.reset();
        }
    }

    /** A put, an atomic and a fetching one take effect in turn, and the completion alone makes all of them visible. */
    private static void orderAndComplete(
            Pe pe, ShmemContext context, RemoteLongs remote, LongArray data, int distance, Runnable completion) {
        long seed = pe.common.nextLong();
        int last = (int) data.length() - 1;
        long[] values = Type.LONGS.values(seed, pe.me, last + 1);
        long[] previous = new long[1];
        remote.putAsync(0, Span.of(values));
        context.fence();
        remote.add(last, 1);
        context.fence();
        remote.getAndAccumulateAsync(last, Span.of(new long[] {2}), Op.SUM, Span.of(previous));
        completion.run();
        Expect.equal(previous[0], values[last] + 1, "what an atomic found behind a context's fences");
        pe.world.sync();
        long[] expected = Type.LONGS.values(seed, pe.after(-distance), last + 1);
        expected[last] += 3;
        Expect.equal(data.toArray(), expected, "the target of a context's operations");
        pe.world.sync();
    }

    private static void refuseAfterClose(Pe pe, ShmemContext context, RemoteLongs remote, LongArray data) {
        Span<long[]> one = Span.of(new long[1]);
        List<Expect.Action> calls = List.of(
                context::fence,
                context::quiet,
                () -> data.on(pe.me, context),
                () -> remote.get(0),
                () -> remote.add(0, 1),
                () -> remote.put(0, one),
                () -> remote.accumulate(0, one, Op.SUM),
                remote::segment);
        for (int i = 0; i < calls.size(); i++) {
            String message = Expect.throwing(IllegalStateException.class, "call " + i + " after close", calls.get(i));
            Expect.equal(message, "this context is closed", "the message of call " + i);
        }
        context.close();
        Expect.throwing(IndexOutOfBoundsException.class, "quiet of no PE", () -> pe.shmem.quiet(pe.count));
    }

    private static void segments(Pe pe, LongArray array) {
        array.set(0, 100L + pe.me);
        pe.shmem.barrier();
        Expect.that(array.on(pe.me).segment().isPresent(), "a PE's own copy is mapped");
        for (int target = 0; target < pe.count; target++) {
            Optional<MemorySegment> copy = array.on(target).segment();
            if (copy.isPresent()) {
                Expect.equal(copy.get().toArray(JAVA_LONG), new long[] {100L + target}, "the mapped copy of " + target);
            }
        }
    }
}
