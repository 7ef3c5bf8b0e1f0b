package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jmca.core.os.Threads;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Which waits count, and from when to when. Each bound comes from a clock reading, so a slow machine breaks none. */
@Test(singleThreaded = true, timeOut = 60_000)
public class WaiterTest extends WaitingProgram {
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

    public void aWaitAfterItsRecordingHasStoppedIsDropped() throws Exception {
        Receive receive = new Receive(2);
        run(Thread.ofPlatform(), () -> CompletableFuture.allOf(receive.start()).join());
        awaitWait();

        tally.close();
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

    public void aStageKeepsNoCallThatHasEnded() {
        Receive receive = new Receive(1).start();
        CompletableFuture<Integer> length = receive.thenApply(String::length);
        receive.arrive();
        var call = new WeakReference<>(receive);
        receive = null;
        noteLook(false);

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
        pause(PAUSE_NANOS);
        tick();
        work.complete(null);

        assertThat(finish()).isEmpty();
    }
}
