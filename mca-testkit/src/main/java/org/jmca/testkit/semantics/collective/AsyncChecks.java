package org.jmca.testkit.semantics.collective;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Async collectives. */
public final class AsyncChecks {
    private static final int OUTSTANDING = 6;

    private AsyncChecks() {}

    private record Started(CompletableFuture<Void> future, Runnable verify) {}

    /** Several are outstanding on two teams, with blocking ones in between. */
    public static void amongBlocking(Pe pe) throws Exception {
        try (Team reversed = pe.world.split(0, -pe.me)) {
            for (int round = 0; round < 3 * pe.scale; round++) {
                pe.buffers.reset();
                List<Started> onWorld = new ArrayList<>();
                List<Started> onReversed = new ArrayList<>();
                for (int i = 0; i < OUTSTANDING; i++) {
                    Type<?> type = Pe.pick(pe.common, Type.ALL);
                    if (pe.common.nextInt(3) == 0) {
                        onReversed.add(start(pe, reversed, type));
                    } else {
                        onWorld.add(start(pe, pe.world, type));
                    }
                    if (pe.common.nextInt(4) == 0) {
                        Expect.equal(pe.world.allReduce(i, Op.SUM), (long) i * pe.count, "a sum among async ones");
                    }
                }
                finish(pe, onWorld);
                finish(pe, onReversed);
            }
        }
    }

    private static <A> Started start(Pe pe, Team team, Type<A> type) {
        long seed = pe.common.nextLong();
        int length = Pe.anySize(pe.common, pe.maxBytes() / 4) / type.width();
        int kind = pe.common.nextInt(3);
        if (kind == 0) {
            return new Started(team.syncAsync(), () -> {});
        }
        if (kind == 1) {
            int root = pe.common.nextInt(team.size());
            long[] data = type.values(seed, root, length);
            Buffer<A> buffer = pe.sharedBuffer(type, team.rank() == root ? data : Buffer.blank(length));
            return new Started(team.broadcastAsync(buffer.span(), root), () -> buffer.expect(data, "broadcastAsync"));
        }
        Op op = Pe.pick(pe.common, type.ops());
        Buffer<A> source = pe.sharedBuffer(type, type.operands(op, seed, team.rank(), length));
        Buffer<A> result = pe.own.nextBoolean() ? source : pe.sharedBuffer(type, Buffer.blank(length));
        return new Started(
                team.allReduceAsync(result.span(), source.span(), op),
                () -> result.expect(type.fold(op, seed, team.size(), length), "allReduceAsync " + op));
    }

    /** Waits only for the last, since a team's finish in the order started. */
    private static void finish(Pe pe, List<Started> started) throws Exception {
        if (started.isEmpty()) {
            return;
        }
        CompletableFuture<Void> last = started.getLast().future;
        switch (pe.own.nextInt(3)) {
            case 0 -> last.join();
            case 1 -> last.get();
            default -> last.get(1, TimeUnit.DAYS);
        }
        for (Started earlier : started) {
            Expect.that(earlier.future.isDone(), "an earlier collective is done when a later one is");
            earlier.future.join();
            earlier.verify.run();
        }
    }

    public static void futures(Pe pe) {
        LongArray go = pe.shmem.allocateLongs(1);
        long[] sum = {pe.me};
        // PE 0 starts last, so the others' futures are unfinished while they try to tamper with them.
        if (pe.me == 0) {
            go.await(0, now -> now == pe.count - 1);
        }
        CompletableFuture<Void> future = pe.world.allReduceAsync(Span.of(sum), Span.of(sum), Op.SUM);
        // A callback inside the progress engine could not wait for a reply.
        CompletableFuture<Long> callback = future.thenApply(_ -> go.on(0).getAndAdd(0, 0) + sum[0]);
        if (pe.me != 0) {
            expectRefusal(future, () -> future.cancel(true), "cancel");
            expectRefusal(future, () -> future.complete(null), "complete");
            expectRefusal(future, () -> future.completeExceptionally(new Exception("forged")), "completeExceptionally");
            go.on(0).add(0, 1);
        }
        Expect.equal((long) callback.join(), pe.count - 1 + pe.count * (pe.count - 1L) / 2, "a callback's result");
        go.free();
    }

    private static void expectRefusal(CompletableFuture<Void> future, Runnable tampering, String what) {
        try {
            tampering.run();
        } catch (UnsupportedOperationException refused) {
            // Throwing is one way to refuse; returning false is the other.
        }
        Expect.that(!future.isDone(), what + " is refused");
    }
}
