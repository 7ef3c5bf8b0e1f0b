package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.DrivenFuture;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;

/** A thread that waits for made-up async calls. The test does the lookout's ticks. */
abstract class WaitingProgram {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    static final long PAUSE_NANOS = 20_000_000;

    Profiler profiler;
    Tally tally;
    Thread thread;
    FutureTask<Void> program;

    interface Program {
        void run() throws Exception;
    }

    class Receive extends DrivenFuture<String> {
        final long madeAt = System.nanoTime();

        private final int source;

        Receive(int source) {
            this.source = source;
        }

        Receive start() {
            showTo(profiler);
            return this;
        }

        void arrive() {
            succeed("message");
        }

        @Override
        protected void drive(long timeoutNanos, boolean interruptible) {}

        @Override
        public Activity activity() {
            return Activity.MESSAGE;
        }

        @Override
        public void describe(Call wait) {
            wait.with(source);
        }

        @Override
        public long bytesReceived() {
            return Long.BYTES;
        }
    }

    @BeforeMethod
    public void startCounting() {
        tally = new Tally(0, 0, 3, System.nanoTime(), 0);
        profiler = new Profiler();
        profiler.tally = tally;
    }

    @AfterMethod
    public void stopCounting() {
        tally.close();
    }

    void run(Thread.Builder kind, Program code) {
        program = new FutureTask<>(() -> {
            code.run();
            return null;
        });
        thread = kind.start(program);
    }

    void awaitWait() {
        Threads.waitUntil(() -> Threads.futureBlockerOf(thread) != null, PATIENCE);
        tick();
    }

    static void pause(long nanos) {
        long start = System.nanoTime();
        Threads.waitUntil(() -> System.nanoTime() - start > nanos, PATIENCE);
    }

    List<Call> look() {
        return guarded(tally, tally.waiters::unfinished);
    }

    /** Does now what the ticker will soon do: it ends the current walk, and makes a whole one. */
    void tick() {
        for (int walks = 0; walks < 2; ) {
            walks += guarded(tally, tally.waiters::tick) ? 1 : 0;
        }
    }

    void noteLook(boolean standstill) {
        tick();
        var _ = guarded(tally, () -> {
            tally.waiters.noteLook(standstill ? Work.NONE : Work.SURE);
            return standstill;
        });
    }

    List<Stratum.Total> finish() throws Exception {
        program.get();
        assertThat(look()).isEmpty();
        return guarded(tally, this::totals);
    }

    private List<Stratum.Total> totals() {
        return tally.strata.stream()
                .flatMap(stratum -> stratum.totals().stream())
                .toList();
    }

    static <T> T guarded(Object monitor, Supplier<T> reading) {
        synchronized (monitor) {
            return reading.get();
        }
    }
}
