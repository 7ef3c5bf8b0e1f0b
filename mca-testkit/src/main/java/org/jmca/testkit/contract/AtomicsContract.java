package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.amo.Update;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.Region;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The contract of an amo component. */
public abstract class AtomicsContract extends ComponentContract<Atomics> {
    private static final List<Integer> WIDTHS = List.of(4, 8);

    /** For subclasses. */
    protected AtomicsContract() {}

    /** By default there are two hosts on a seeded fabric, so a PE has itself, a neighbour and far PEs as targets. */
    @Override
    protected TestJob job(int nPes) {
        return TestJob.of(nPes).hosts(2).fabric(Fabric.seeded(nPes).deviceAtomics());
    }

    /** One thread's operations on a route take effect in the order called, and touch their own word only. */
    @Test
    public void followsTheModel() {
        run(4, pe -> {
            for (int width : WIDTHS) {
                Region region = pe.allocate((long) width * pe.count);
                for (int target : pe.all()) {
                    exercise(pe.module.route(target, region, width), (long) width * pe.me, width, target);
                }
            }
        });
    }

    private static void exercise(AtomicRoute route, long offset, int width, int seed) {
        SplittableRandom random = new SplittableRandom(offset + 1000L * seed);
        long mask = width == 4 ? 0xffffffffL : -1;
        long model = 0;
        for (int round = 0; round < 5; round++) {
            for (AtomicOp op : AtomicOp.values()) {
                long posted = random.nextLong();
                long fetched = random.nextLong();
                route.post(op, offset, posted);
                model = apply(op, model, posted);
                assertEquals(route.fetch(op, offset, fetched) & mask, model & mask, op + " on " + width + " bytes");
                model = apply(op, model, fetched);
            }
            long value = random.nextLong();
            assertEquals(route.compareAndExchange(offset, model ^ 1, value) & mask, model & mask, "a failed exchange");
            assertEquals(route.read(offset) & mask, model & mask, "the word after a failed exchange");
            assertEquals(route.compareAndExchange(offset, model ^ ~mask, value) & mask, model & mask, "an exchange");
            model = value;
        }
        assertEquals(route.read(offset) & mask, model & mask, "the word in the end");
    }

    private static long apply(AtomicOp op, long old, long value) {
        return switch (op) {
            case ADD -> old + value;
            case AND -> old & value;
            case OR -> old | value;
            case XOR -> old ^ value;
            case SWAP -> value;
        };
    }

    /** Each update of each type, on one element, on a run and on listed elements, takes effect in the order called. */
    @Test
    public void updatesEveryType() {
        run(3, pe -> {
            for (ElementType type : List.of(ElementType.INT, ElementType.LONG, ElementType.FLOAT, ElementType.DOUBLE)) {
                Region region = pe.allocate((long) UpdateModel.RUN * type.width() * pe.count);
                for (int target : pe.all()) {
                    UpdateModel model = new UpdateModel(pe, pe.module.route(target, region, type.width()), type);
                    Arrays.stream(Update.Kind.values())
                            .filter(kind -> Update.exists(type, kind))
                            .forEach(kind -> model.exercise(new Update(type, kind)));
                    model.compareAndExchange();
                }
            }
        });
    }

    /** The owner, a neighbour and far PEs, on several threads each, never draw the same ticket. */
    @Test
    public void losesNoUpdate() {
        for (int width : WIDTHS) {
            Set<Integer> tickets = ConcurrentHashMap.newKeySet();
            run(4, pe -> {
                AtomicRoute route = pe.module.route(0, pe.allocate(16), width);
                Pe.onThreads(4, _ -> {
                    for (int round = 0; round < 50; round++) {
                        tickets.add((int) route.fetch(AtomicOp.ADD, 0, 1));
                        route.post(AtomicOp.ADD, 8, 3);
                    }
                });
                pe.shmem.barrier();
                assertEquals((int) route.read(8), 3 * 800, "the sum of the posted additions");
            });
            assertEquals(tickets.size(), 800, "the number of different tickets");
        }
    }

    /** Posted operations are entered in the ordering: a fence puts them between puts, and quiet completes them. */
    @Test
    public void takesPartInFenceAndQuiet() {
        Set<MemorySegment> copiesOfLast = ConcurrentHashMap.newKeySet();
        run(4, pe -> {
            Region region = pe.allocate(8L * pe.count);
            int last = pe.count - 1;
            if (pe.me == last) {
                copiesOfLast.add(region.local());
            }
            pe.sync();
            MemorySegment target = copiesOfLast.iterator().next();
            AtomicRoute route = pe.module.route(last, region, 8);
            Route puts = pe.service(Transfers.class).route(last, region);
            for (long round = 1; round <= 50; round++) {
                route.post(AtomicOp.SWAP, 8L * pe.me, -1);
                pe.shmem.fence();
                puts.put(8L * pe.me, MemorySegment.ofArray(new long[] {round}));
                pe.shmem.fence();
                route.post(AtomicOp.ADD, 8L * pe.me, round);
                pe.shmem.quiet();
                assertEquals(target.getAtIndex(ValueLayout.JAVA_LONG, pe.me), 2 * round, "the word after quiet");
            }
            pe.sync();
        });
    }

    /** A lone operation takes effect while neither its sender nor its target makes another call. */
    @Test
    public void needsNoFurtherCall() {
        run(4, pe -> {
            Region region = pe.allocate(8);
            pe.module.route(pe.next(), region, 8).post(AtomicOp.OR, 0, 5);
            pe.awaitWithoutProgress(() -> Pe.acquire(region.local(), 0) == 5);
        });
    }
}
