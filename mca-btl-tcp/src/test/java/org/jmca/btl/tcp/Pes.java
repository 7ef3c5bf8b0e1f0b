package org.jmca.btl.tcp;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jmca.fixtures.FakeJob;
import org.jmca.spi.btl.Transport;

/** A fake job of bare transports on loopback. Jobs of different sizes have different secrets. */
final class Pes implements AutoCloseable {
    final FakeJob job;
    private final List<Transport> transports;

    Pes(int n) {
        this(n, "");
    }

    Pes(int n, String settings) {
        this(FakeJob.onOneHost(n).setAll("btl_tcp", settings));
    }

    Pes(FakeJob job) {
        this.job = job;
        job.pes().forEach(pe -> pe.secret[0] = (byte) job.nPes());
        this.transports = job.start(TcpComponent::new);
    }

    static Pes connected() {
        return connected("");
    }

    /** Two PEs that have a connection, and have received nothing. */
    static Pes connected(String settings) {
        Pes pair = new Pes(2, settings);
        pair.get(0).send(1, 0);
        pair.pollUntil(() -> !pair.get(1).received().isEmpty());
        pair.job.pe(1).received.clear();
        return pair;
    }

    Pe get(int pe) {
        return new Pe(job.pe(pe), transports.get(pe));
    }

    List<String> failures() {
        return job.failures();
    }

    void pollUntil(BooleanSupplier done) {
        job.pollUntil(done);
    }

    /** Polls some PEs, of any jobs, and sleeps in the first when there is no work. The others are as good as paused. */
    static void pollUntil(BooleanSupplier done, Pe... running) {
        new FakeJob().until(done, () -> {
            int work = 0;
            for (Pe pe : running) {
                work += pe.fake().poll();
            }
            if (work == 0 && running[0].transport().arm()) {
                running[0].transport().block(1);
            }
            return true;
        });
    }

    static void pollFor(Duration time, Pe... running) {
        long end = System.nanoTime() + time.toNanos();
        pollUntil(() -> System.nanoTime() - end > 0, running);
    }

    @Override
    public void close() {
        job.close();
    }
}
