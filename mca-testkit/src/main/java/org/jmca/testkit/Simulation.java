package org.jmca.testkit;

import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/** A fabric while one job runs on it. */
final class Simulation {
    private static final int NOBODY = -1;

    final Options options;
    private final SimNode[] nodes;
    final Lockstep lockstep;
    private final AtomicInteger killed = new AtomicInteger(NOBODY);
    private final int doomed;
    private final long doomedAfter;

    record Options(
            @Nullable Long seed,
            @Nullable IntFunction<List<RdmaPort>> ports,
            boolean rails,
            boolean deviceAtomics,
            boolean lending,
            long killWithin) {}

    Simulation(int nPes, Options options) {
        this.options = options;
        this.nodes = new SimNode[nPes];
        for (int pe = 0; pe < nPes; pe++) {
            nodes[pe] = new SimNode(pe);
        }
        this.lockstep = new Lockstep(nodes);
        SplittableRandom random = new SplittableRandom(Objects.requireNonNullElse(options.seed, 0L));
        this.doomed = options.killWithin == 0 ? NOBODY : random.nextInt(nPes);
        this.doomedAfter = 1 + random.nextLong(Math.max(1, options.killWithin));
    }

    SimNode node(int pe) {
        return nodes[Objects.checkIndex(pe, nodes.length)];
    }

    /** The choices for one purpose between two PEs. They are the same in every run with this seed. */
    FaultSchedule faults(int source, int target, int purpose) {
        Long seed = options.seed;
        if (seed == null) {
            return new FaultSchedule(null);
        }
        long which = ((long) purpose << 40) | ((long) source << 20) | target;
        return new FaultSchedule(new SplittableRandom(new SplittableRandom(seed).nextLong() ^ which));
    }

    void sent(SimNode source, int length) {
        lockstep.sent(source.pe);
        if (source.countMessage(length) == doomedAfter && source.pe == doomed) {
            kill(doomed);
        }
    }

    void kill(int pe) {
        SimNode victim = node(pe);
        killed.compareAndSet(NOBODY, pe);
        victim.kill();
    }

    OptionalInt killed() {
        int pe = killed.get();
        return pe == NOBODY ? OptionalInt.empty() : OptionalInt.of(pe);
    }
}
