package org.jmca.cli;

import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;

/** The job from which the PEs' ahead-of-time cache is recorded: it touches what most programs do. */
final class Warmup {
    private static final int LENGTH = 4096;

    private Warmup() {}

    static void main() {
        Shmem.run(shmem -> {
            int next = (shmem.myPe() + 1) % shmem.nPes();
            LongArray words = shmem.allocateLongs(LENGTH);
            LongArray signals = shmem.allocateLongs(1);
            Span<long[]> local = Span.of(new long[LENGTH]);
            words.on(next)
                    .put(0, words.on(next).getAndAdd(1, 1) + words.on(next).get(2));
            words.on(next).get(0, local);
            words.on(next).putSignal(0, local, signals, 0, Signal.ADD, 1);
            signals.await(0, value -> value > 0);
            shmem.barrier();
            shmem.world().broadcast(local, 0);
            shmem.world().allReduce(words, local, Op.SUM);
            IO.println(shmem.world().allReduce(words.get(0), Op.SUM)
                    + shmem.world().allReduce(0.5, Op.MAX));
            words.free();
        });
    }
}
