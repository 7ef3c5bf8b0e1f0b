package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.DrivenFuture;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Which waits count, and from when to when. Each bound comes from a clock reading, so a slow machine breaks none. */
@Test(singleThreaded = true, timeOut = 60_000)
public class WaiterTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final long PAUSE_NANOS = 20_000_000;

    private Profiler profiler;
    private Tally tally;
    private Thread thread;
    private FutureTask<Void> program;

    private interface Program {
        void run() throws Exception;
    }

    private final class Receive extends DrivenFuture<String> {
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
    }

    @BeforeMethod
    public void startCounting() {
        tally = new Tally(0, 0, 3, System.nanoTime(), 0, Thread.currentThread());
        profiler = new Profiler();
        profiler.tally = tally;
    }

    @AfterMethod
    public void stopCounting() {
        tally.waiters.close();
    }

    @DataProvider
    public Object[] threads() {
        return new Object[] {Thread.ofPlatform(), Thread.ofVirtual()};
    }

    @Test(dataProvider = "threads", timeOut = 60_000)
    public void aWaitBeginsAfterTheSleepBeforeItAndBlamesTheLastCall(Thread.Builder kind) throws Exception {
        Receive first = new Receive(1);
        Receive last = new Receive(2);
        var asleep = new CompletableFuture<Void>();
        var wakeUp = new FutureTask<Void>(() -> null);
        run(kind, () -> {
            var both = CompletableFuture.allOf(first.start(), last.start());
            asleep.complete(null);
            wakeUp.get();
            both.join();
        });
        asleep.join();
        Threads.park(PAUSE_NANOS);
        long sleptUntil = System.nanoTime();
        look();
        wakeUp.run();
        awaitWait();
        long waitingSince = System.nanoTime();
        first.arrive();
        Threads.park(PAUSE_NANOS);
        long waitingUntil = System.nanoTime();
        last.arrive();

        Stratum.Total total = finish().getFirst();

        assertThat(total.calls()).isOne();
        assertThat(total.nanos()).isBetween(waitingUntil - waitingSince, System.nanoTime() - sleptUntil);
        assertThat(total.site().peerNanos).containsOnlyKeys(2);
    }

    public void aWaitForOtherWorkBlamesNoListener() throws Exception {
        Receive unwatched = new Receive(1);
        var work = new CompletableFuture<Void>();
        run(Thread.ofPlatform(), () -> {
            var _ = new Receive(2).start().thenRun(() -> {});
            var _ = unwatched.start();
            work.join();
        });
        awaitWait();
        unwatched.arrive();
        work.complete(null);

        // On a machine that starves this process, it counts as a timeout.
        assertThat(finish()).noneMatch(total -> !total.site().peerNanos.isEmpty());
    }

    public void workOnAnotherThreadAfterTheCallIsNoWaiting() throws Exception {
        Receive receive = new Receive(1);
        var work = new CompletableFuture<Void>();
        long before = System.nanoTime();
        run(Thread.ofPlatform(), () -> receive.start().thenCompose(_ -> work).join());
        awaitWait();
        receive.arrive();
        long arrived = System.nanoTime();
        Threads.park(PAUSE_NANOS);
        tick();
        work.complete(null);

        assertThat(finish().getFirst().nanos()).isBetween(1L, arrived - before);
    }

    public void aCallThatACallbackStartsProlongsTheWait() throws Exception {
        Receive request = new Receive(1);
        Receive reply = new Receive(2);
        run(
                Thread.ofPlatform(),
                () -> request.start().thenCompose(_ -> reply.start()).join());
        awaitWait();
        request.arrive();
        long longerThanTheRequest = 2 * (System.nanoTime() - tally.origin);
        Threads.waitUntil(() -> System.nanoTime() - tally.origin > longerThanTheRequest, PATIENCE);
        reply.arrive();

        assertThat(finish().getFirst().site().peerNanos).containsOnlyKeys(2);
    }

    public void aWaitThatGoesOnAfterACallsEndWasForOtherWork() throws Exception {
        Receive halo = new Receive(1);
        var work = new CompletableFuture<Void>();
        run(Thread.ofPlatform(), () -> {
            var _ = halo.start().thenRun(() -> {});
            work.join();
        });
        awaitWait();
        halo.arrive();
        Threads.park(PAUSE_NANOS);
        tick();
        work.complete(null);

        assertThat(finish()).isEmpty();
    }

    public void theOpenerMayWaitForACallThatAnotherThreadStarts() throws Exception {
        Receive receive = new Receive(2);
        var started = new CompletableFuture<Receive>();
        program = new FutureTask<>(() -> started.thenCompose(call -> call).join(), null);
        thread = new Thread(program);
        tally = new Tally(0, 0, 3, System.nanoTime(), 0, thread);
        profiler.tally = tally;
        thread.start();
        awaitWait();
        Threads.park(PAUSE_NANOS);
        long start = System.nanoTime();
        Thread.ofPlatform().start(() -> started.complete(receive.start())).join();
        receive.arrive();

        Stratum.Total total = finish().getFirst();

        assertThat(total.nanos()).isBetween(1L, System.nanoTime() - start);
        assertThat(total.site().peerNanos).containsOnlyKeys(2);
    }

    public void aWaitForAStageCountsWhenItEndsBeforeTheCall() throws Exception {
        Receive receive = new Receive(2);
        var stage = new CompletableFuture<CompletableFuture<String>>();
        run(Thread.ofPlatform(), () -> {
            stage.complete(receive.start().copy());
            stage.join().join();
        });
        CompletableFuture<String> copy = stage.join();
        awaitWait();
        tick();
        copy.complete("timed out");

        assertThat(finish().getFirst().site().peerNanos).containsOnlyKeys(2);
    }

    public void aCallBesideAWaitIsASecondThreadUnlessACallbackMakesIt() throws Exception {
        Receive first = new Receive(1);
        Receive last = new Receive(2);
        Runnable longCall = () -> {
            try (var _ = profiler.begin(Activity.LOCK)) {
                Threads.park(PAUSE_NANOS);
            }
        };
        run(
                Thread.ofPlatform(),
                () -> CompletableFuture.allOf(first.start().thenRun(longCall), last.start())
                        .join());
        awaitWait();

        first.arrive();
        assertThat(tally.mostThreads).hasValue(1);
        try (var _ = profiler.begin(Activity.LOCK)) {
            Threads.waitUntil(() -> tally.mostThreads.get() > 1, PATIENCE);
        }
        assertThat(tally.mostThreads).hasValue(2);

        last.arrive();
        program.get();
    }

    public void aWaitAfterItsRecordingHasStoppedIsDropped() throws Exception {
        Receive receive = new Receive(2);
        run(Thread.ofPlatform(), () -> CompletableFuture.allOf(receive.start()).join());
        awaitWait();

        tally.waiters.close();
        receive.arrive();

        assertThat(finish()).isEmpty();
    }

    public void aStageKeepsNoCallThatHasEnded() {
        Receive receive = new Receive(1).start();
        CompletableFuture<Integer> length = receive.thenApply(String::length);
        receive.arrive();
        var call = new WeakReference<>(receive);
        receive = null;

        System.gc();

        assertThat(call.get()).isNull();
        assertThat(length.join()).isPositive();
    }

    public void aStageOfAnEndedCallIsLikeAnyOtherFuture() throws Exception {
        Receive ended = new Receive(1);
        Receive other = new Receive(2);
        var work = new CompletableFuture<Void>();
        run(Thread.ofPlatform(), () -> {
            var stage = ended.start().thenCompose(_ -> work);
            ended.arrive();
            var _ = other.start().thenRun(() -> {});
            stage.join();
        });
        awaitWait();
        other.arrive();
        Threads.park(PAUSE_NANOS);
        tick();
        work.complete(null);

        assertThat(finish()).isEmpty();
    }

    public void aWaitThatGoesOnIsUnfinished() throws Exception {
        Receive receive = new Receive(2);
        run(Thread.ofPlatform(), () -> CompletableFuture.allOf(receive.start()).join());
        awaitWait();

        assertThat(look()).extracting(call -> call.peer).containsExactly(2);

        receive.arrive();
        assertThat(finish()).hasSize(1);
    }

    private void run(Thread.Builder kind, Program code) {
        program = new FutureTask<>(() -> {
            code.run();
            return null;
        });
        thread = kind.start(program);
    }

    private void awaitWait() {
        Threads.waitUntil(() -> Threads.futureBlockerOf(thread) != null, PATIENCE);
        look();
    }

    private List<Call> look() {
        return guarded(tally, tally.waiters::unfinished);
    }

    /** Does now what the ticker will soon do. */
    private void tick() {
        tally.waiters.tick();
    }

    private List<Stratum.Total> finish() throws Exception {
        program.get();
        assertThat(look()).isEmpty();
        return guarded(tally, this::totals);
    }

    private List<Stratum.Total> totals() {
        return tally.strata.stream()
                .flatMap(stratum -> stratum.totals().stream())
                .toList();
    }

    private static <T> T guarded(Object monitor, Supplier<T> reading) {
        synchronized (monitor) {
            return reading.get();
        }
    }
}
