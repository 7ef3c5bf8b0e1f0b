package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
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
        pause(PAUSE_NANOS);
        long sleptUntil = System.nanoTime();
        look();
        wakeUp.run();
        awaitWait();
        long waitingSince = System.nanoTime();
        first.arrive();
        pause(PAUSE_NANOS);
        long waitingUntil = System.nanoTime();
        last.arrive();

        Stratum.Total total = finish().getFirst();

        assertThat(total.calls()).isOne();
        assertThat(total.bytes()).isEqualTo(2 * Long.BYTES);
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
        pause(PAUSE_NANOS);
        assertThat(look()).isEmpty();
        unwatched.arrive();
        work.complete(null);

        assertThat(finish()).isEmpty();
    }

    /** Each makes a future that needs the call. */
    @DataProvider
    public Object[] dependents() {
        var done = CompletableFuture.completedFuture("");
        return List.<Function<CompletableFuture<String>, CompletableFuture<?>>>of(
                        call -> call.thenApply(String::length),
                        call -> call.copy(),
                        call -> call.exceptionally(_ -> ""),
                        call -> call.thenRunAsync(() -> {}),
                        call -> call.minimalCompletionStage().toCompletableFuture(),
                        call -> done.thenCompose(_ -> call),
                        call -> done.thenCombine(call, String::concat),
                        call -> CompletableFuture.allOf(done, call, done),
                        call -> CompletableFuture.anyOf(new CompletableFuture<>(), call),
                        call -> new CompletableFuture<>().runAfterEither(call, () -> {}),
                        call -> {
                            var promise = new CompletableFuture<String>();
                            var _ = call.whenCompleteAsync((text, _) -> promise.complete(text));
                            return promise;
                        })
                .toArray();
    }

    @Test(dataProvider = "dependents", timeOut = 60_000)
    public void anyThreadWaitsForTheCallAndNotForTheWorkAfterIt(
            Function<CompletableFuture<String>, CompletableFuture<?>> dependent) throws Exception {
        Receive receive = new Receive(2).start();
        var work = new CompletableFuture<Void>();
        CompletableFuture<Void> last = dependent.apply(receive).thenComposeAsync(_ -> work);
        run(Thread.ofVirtual(), last::join);
        awaitWait();
        long waitingSince = System.nanoTime();
        pause(PAUSE_NANOS);
        long waitingUntil = System.nanoTime();
        receive.arrive();
        long arrived = System.nanoTime();
        pause(PAUSE_NANOS);
        tick();
        work.complete(null);

        Stratum.Total total = finish().getFirst();

        assertThat(total.nanos()).isBetween(waitingUntil - waitingSince, arrived - receive.madeAt);
        assertThat(total.site().peerNanos).containsOnlyKeys(2);
    }

    public void aFutureThatACallbackCompletesByHandCounts() throws Exception {
        Receive receive = new Receive(2);
        var promise = new CompletableFuture<String>();
        run(Thread.ofPlatform(), () -> {
            var _ = receive.start().thenAccept(promise::complete);
            promise.join();
        });
        awaitWait();
        receive.arrive();

        assertThat(finish().getFirst().site().peerNanos).containsOnlyKeys(2);
    }

    public void localWorkThatEndsDuringAnUnrelatedCallbackIsNoWaiting() throws Exception {
        Receive listener = new Receive(1);
        var work = new CompletableFuture<Void>();
        var endOfWork = new FutureTask<>(() -> work.complete(null));
        run(Thread.ofPlatform(), () -> {
            var _ = listener.start().thenRun(endOfWork);
            work.join();
        });
        awaitWait();
        listener.arrive();

        assertThat(finish()).isEmpty();
    }

    public void theLoserOfAnyOfGetsNoBlame() throws Exception {
        Receive listener = new Receive(1).start();
        Receive request = new Receive(2).start();
        var either = CompletableFuture.anyOf(listener, request.thenRun(this::tick));
        run(Thread.ofPlatform(), either::join);
        awaitWait();
        pause(25 * PAUSE_NANOS); // Far longer than the callback.
        request.arrive();

        assertThat(finish().getFirst().site().peerNanos).containsOnlyKeys(2);
    }

    public void anUnfinishedWaitNamesTheCallThatIsPending() throws Exception {
        Receive request = new Receive(1).start();
        Receive reply = new Receive(2);
        run(Thread.ofPlatform(), request.thenCompose(_ -> reply.start())::join);
        awaitWait();
        pause(PAUSE_NANOS);
        request.arrive();
        tick();

        assertThat(look()).extracting(call -> call.peer).containsExactly(2);

        reply.arrive();
        program.get();
    }

    public void anUnrelatedCallAddsNothingToAWait() throws Exception {
        Receive unrelated = new Receive(1);
        Receive needed = new Receive(2);
        run(Thread.ofPlatform(), () -> {
            var _ = unrelated.start().thenRun(() -> {});
            CompletableFuture.allOf(needed.start()).join();
        });
        awaitWait();
        unrelated.arrive();
        needed.arrive();

        assertThat(finish().getFirst().bytes()).isEqualTo(Long.BYTES);
    }

    public void aChainTooLongForItsCallsEndIsFollowedByTheTicks() throws Exception {
        Receive receive = new Receive(2);
        run(Thread.ofPlatform(), () -> {
            CompletableFuture<String> chain = receive.start();
            for (int i = 0; i < 10_000; i++) {
                chain = chain.thenApply(text -> text);
            }
            chain.join();
        });
        awaitWait();
        receive.arrive();

        assertThat(finish().getFirst().site().peerNanos).containsOnlyKeys(2);
    }

    public void everyCallOfALongLoopCountsForAThreadThatStartedNone() throws Exception {
        int rounds = 500;
        var started = new ArrayDeque<Receive>();
        run(Thread.ofPlatform(), loop(rounds, started)::join);
        awaitWait();
        for (int round = 0; round < rounds; round++) {
            started.remove().arrive();
        }

        assertThat(finish().getFirst().bytes()).isEqualTo((long) rounds * Long.BYTES);
    }

    private CompletableFuture<String> loop(int rounds, Queue<Receive> started) {
        Receive receive = new Receive(2).start();
        CompletableFuture<String> rest = rounds == 1 ? receive : receive.thenCompose(_ -> loop(rounds - 1, started));
        started.add(receive);
        return rest;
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
        work.complete(null);

        assertThat(finish()).isEmpty();
    }

    public void aWaitCountsOnlyFromTheStartOfItsCall() throws Exception {
        Receive receive = new Receive(2);
        var started = new CompletableFuture<Receive>();
        run(Thread.ofPlatform(), () -> started.thenCompose(call -> call).join());
        awaitWait();
        pause(PAUSE_NANOS);
        long start = System.nanoTime();
        Thread.ofPlatform().start(() -> started.complete(receive.start())).join();
        receive.arrive();

        Stratum.Total total = finish().getFirst();

        assertThat(total.nanos()).isBetween(1L, System.nanoTime() - start);
        assertThat(total.site().peerNanos).containsOnlyKeys(2);
    }

    public void aWaitThatRunsOutOfTimeCounts() throws Exception {
        CompletableFuture<Void> all = CompletableFuture.allOf(new Receive(2).start());
        run(Thread.ofPlatform(), all::join);
        awaitWait();
        long waitingSince = System.nanoTime();
        pause(PAUSE_NANOS);
        long waitingUntil = System.nanoTime();
        tick();
        all.complete(null);

        Stratum.Total total = finish().getFirst();

        assertThat(total.nanos()).isGreaterThan(waitingUntil - waitingSince);
        assertThat(total.site().peerNanos).containsOnlyKeys(2);
    }

    public void aCallBesideAWaitIsASecondThreadUnlessACallbackMakesIt() throws Exception {
        Receive first = new Receive(1);
        Receive last = new Receive(2);
        Runnable longCall = () -> {
            try (var _ = profiler.begin(Activity.LOCK)) {
                pause(PAUSE_NANOS);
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
        tick();
    }

    private static void pause(long nanos) {
        long start = System.nanoTime();
        Threads.waitUntil(() -> System.nanoTime() - start > nanos, PATIENCE);
    }

    private List<Call> look() {
        return guarded(tally, tally.waiters::unfinished);
    }

    /** Does now what the ticker will soon do: it ends the current walk, and makes a whole one. */
    private void tick() {
        for (int walks = 0; walks < 2; ) {
            walks += guarded(tally, tally.waiters::tick) ? 1 : 0;
        }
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
