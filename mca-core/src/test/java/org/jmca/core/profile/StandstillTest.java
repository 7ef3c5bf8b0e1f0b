package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.jmca.core.os.Threads;
import org.testng.annotations.Test;

/** Waits to which no future leads. WaitsProfileIT has their totals, which need a line of an application. */
@Test(singleThreaded = true, timeOut = 60_000)
public class StandstillTest extends WaitingProgram {
    private static final Place LINE = new Place("Future.join", "App.main", "App.java:7");
    private static final long MILLI = 1_000_000;

    public void onlyTheTimeWithNoWorkCountsAndItsEndIsBlamed() throws Exception {
        Receive reply = new Receive(2);
        var promise = new CompletableFuture<String>();
        run(Thread.ofPlatform(), () -> {
            var _ = reply.start().thenAccept(_ -> {});
            promise.join();
        });
        awaitWait();
        pause(PAUSE_NANOS);
        long workedUntil = System.nanoTime();
        noteLook(false);
        pause(PAUSE_NANOS);
        noteLook(true);
        long stoodUntil = System.nanoTime();
        reply.arrive();
        noteLook(false);
        Receive later = new Receive(1).start();
        var _ = later.thenRun(() -> {});
        later.arrive();
        noteLook(false);

        assertThat(standstill().nanos()).isBetween(PAUSE_NANOS, stoodUntil - workedUntil);
        assertThat(standstill().endedBy().call).isSameAs(reply);

        promise.complete("");
        program.get();
    }

    public void aCallAfterWhichThePeGoesOnStandingStillIsNotBlamed() throws Exception {
        Receive unrelated = new Receive(1);
        var promise = new CompletableFuture<Void>();
        run(Thread.ofPlatform(), () -> {
            var _ = unrelated.start().thenRun(() -> {});
            var _ = new Receive(2).start();
            promise.join();
        });
        awaitWait();
        noteLook(true);
        unrelated.arrive();
        pause(2 * PlatformThreads.STARVED_NANOS);
        IntStream.range(0, 5).forEach(_ -> noteLook(true));

        assertThat(standstill().endedBy()).isNull();

        promise.complete(null);
        program.get();
    }

    public void aMomentsWorkBeforeTheCallsEndDoesNotHideIt() {
        WatchedCall reply = tally.watch(new Receive(2));
        reply.end = 401 * MILLI;
        Standstill standstill = lasting(400 * MILLI);

        standstill.interrupt();
        standstill.noteEnded(reply);

        assertThat(standstill.endedBy()).isSameAs(reply);
    }

    public void aLatchCountsOnlyWhileNoOtherCallerIsInACall() throws Exception {
        var latch = new CountDownLatch(1);
        run(Thread.ofVirtual(), () -> {
            var _ = new Receive(2).start();
            latch.await();
        });
        Threads.waitUntil(() -> thread.getState() == Thread.State.WAITING, PATIENCE);
        noteLook(true);
        long alone = standstill().nanos();
        try (var _ = profiler.begin(Activity.LOCK)) {
            noteLook(true);
        }

        assertThat(standstill().nanos()).isPositive().isEqualTo(alone);

        latch.countDown();
        program.get();
    }

    public void shortStandstillsCountOnlyAtALineThatOftenHasThem() {
        Standstill.History often = new Standstill.History();
        Standstill.History seldom = new Standstill.History();
        IntStream.range(0, 20).forEach(_ -> seldom.add(LINE, new Standstill(), 3 * MILLI));
        often.add(LINE, new Standstill(), 3 * MILLI);

        assertThat(often.add(LINE, lasting(2 * MILLI), 3 * MILLI)).isTrue();
        assertThat(seldom.add(LINE, lasting(2 * MILLI), 3 * MILLI)).isFalse();
        assertThat(seldom.add(LINE, lasting(20 * MILLI), 30 * MILLI)).isTrue();
        assertThat(seldom.add(LINE, lasting(20 * MILLI), 300 * MILLI)).isFalse();
    }

    public void aFewSlowWakeUpsDoNotOutweighManyQuickWaits() {
        Standstill.History history = new Standstill.History();
        IntStream.range(0, 10).forEach(_ -> history.add(LINE, new Standstill(), MILLI));

        assertThat(history.add(LINE, lasting(9 * MILLI), 9 * MILLI)).isFalse();
    }

    public void anUnconfirmedStandstillCountsOnlyAtALineWithConfirmedOnes() {
        Standstill doubtful = new Standstill();
        doubtful.extend(0, 20 * MILLI);
        doubtful.end(0, true);
        Standstill.History history = new Standstill.History();

        assertThat(history.add(LINE, doubtful, 20 * MILLI)).isFalse();
        assertThat(history.add(LINE, lasting(20 * MILLI), 20 * MILLI)).isTrue();
        assertThat(history.add(LINE, doubtful, 20 * MILLI)).isTrue();
    }

    public void aWaitThatDidNotTimeOutCountsOnlyIfACallEndsIt() {
        Standstill released = lasting(20 * MILLI);
        released.end(0, false);

        assertThat(new Standstill.History().add(LINE, released, 20 * MILLI)).isFalse();
    }

    public void aWaitForThePesOwnThreadsIsNoSignOfALateCall() {
        Standstill standstill = lasting(20 * MILLI);

        assertThat(standstill.suggestsLateCall(LINE, 20 * MILLI)).isTrue();
        for (String call : List.of("ExecutorService.close", "FutureTask.get", "ForkJoinPool.close", "Thread.join")) {
            Place place = new Place(call, "App.main", "App.java:9");
            assertThat(standstill.suggestsLateCall(place, 20 * MILLI)).as(call).isFalse();
            assertThat(new Standstill.History().add(place, standstill, 20 * MILLI))
                    .as(call)
                    .isFalse();
        }
    }

    public void aCallThatEndsWellIntoLocalWorkIsNotBlamed() {
        WatchedCall reply = tally.watch(new Receive(2));
        reply.end = 2 * MILLI;
        Standstill standstill = lasting(MILLI);

        standstill.interrupt();
        standstill.noteEnded(reply);

        assertThat(standstill.endedBy()).isNull();
    }

    public void aSecondCallsEndShowsThatItOutlivedTheFirst() {
        Standstill standstill = lasting(MILLI);

        standstill.noteEnded(tally.watch(new Receive(1)));
        assertThat(standstill.outlivedCall()).isFalse();
        standstill.noteEnded(tally.watch(new Receive(2)));
        assertThat(standstill.outlivedCall()).isTrue();
    }

    public void aBlockHasALineOnlyIfTheApplicationCalledTheJdk() {
        var park = frame("java.util.concurrent.locks.LockSupport", "park");
        var await = frame("java.util.concurrent.CountDownLatch", "await");
        var main = frame("App", "main");
        Place.Finder places = new Place.Finder();

        assertThat(places.findBlocked(List.of(park, await, main)))
                .contains(new Place("CountDownLatch.await", "App.main", "App.java:7"));
        assertThat(places.findBlocked(List.of(park, frame("org.jmca.core.progress.DrivenFuture", "join"), main)))
                .isEmpty();
        var lock = frame("java.util.concurrent.locks.ReentrantLock", "lock");
        assertThat(places.findBlocked(List.of(park, lock, main))).isPresent();
        assertThat(places.findBlocked(List.of(park, lock, frame("java.util.concurrent.DelayQueue", "add"), main)))
                .isEmpty();
        assertThat(places.findBlocked(List.of(park, frame("java.util.concurrent.ThreadPoolExecutor", "getTask"))))
                .isEmpty();
    }

    private Standstill standstill() {
        return guarded(tally, () -> tally.waiterOf(thread).currentWait().standstill);
    }

    private static Standstill lasting(long nanos) {
        Standstill standstill = new Standstill();
        standstill.extend(0, nanos);
        standstill.confirm();
        standstill.end(nanos, true);
        return standstill;
    }

    private static StackTraceElement frame(String type, String method) {
        return new StackTraceElement(type, method, "App.java", 7);
    }
}
