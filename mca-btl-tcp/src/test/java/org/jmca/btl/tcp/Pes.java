package org.jmca.btl.tcp;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jmca.spi.job.JobMap;

/** A job of bare transports on loopback. Jobs of different sizes have different secrets. */
final class Pes implements JobMap, AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<Pe> pes = new ArrayList<>();

    Pes(int n, String... parameters) {
        for (int pe = 0; pe < n; pe++) {
            pes.add(new Pe(pe, n, parameters));
        }
        pes.forEach(pe -> pe.init(this));
    }

    /** Two PEs that have a connection, and have received nothing. */
    static Pes connected(String... parameters) {
        Pes pair = new Pes(2, parameters);
        pair.get(0).send(1, 0);
        pair.pollUntil(() -> !pair.get(1).received.isEmpty());
        pair.get(1).received.clear();
        return pair;
    }

    Pe get(int pe) {
        return pes.get(pe);
    }

    List<String> failures() {
        return pes.stream().flatMap(pe -> pe.failures.stream()).toList();
    }

    void pollUntil(BooleanSupplier done) {
        pollUntil(done, pes.toArray(Pe[]::new));
    }

    /** Polls some PEs. The others are as good as paused. */
    static void pollUntil(BooleanSupplier done, Pe... running) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("still waiting; failures: " + running[0].failures);
            }
            int work = 0;
            for (Pe pe : running) {
                work += pe.transport.poll();
            }
            if (work == 0 && running[0].transport.arm()) {
                running[0].transport.block(1);
            }
        }
    }

    static void pollFor(Duration time, Pe... running) {
        long end = System.nanoTime() + time.toNanos();
        pollUntil(() -> System.nanoTime() - end > 0, running);
    }

    @Override
    public int nPes() {
        return pes.size();
    }

    @Override
    public int hostOf(int pe) {
        return 0;
    }

    @Override
    public String hostName(int pe) {
        return get(pe).host();
    }

    @Override
    public String trait(int pe, String key) {
        return get(pe).card.get(key);
    }

    @Override
    public String detail(int pe, String key) {
        return trait(pe, key);
    }

    @Override
    public void close() {
        pes.forEach(Pe::close);
    }
}
