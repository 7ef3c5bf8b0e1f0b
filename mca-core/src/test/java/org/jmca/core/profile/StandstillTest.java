package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.jmca.core.os.Threads;
import org.jmca.core.profile.Votes.Evidence;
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

    public void aWaitThatNoCallEndsIsEvidenceOnlyIfItMayHaveTimedOut() {
        Standstill standstill = lasting(20 * MILLI);

        assertThat(standstill.evidence(LINE, 20 * MILLI, true, true)).isEqualTo(Evidence.PROVEN);
        assertThat(standstill.evidence(LINE, 20 * MILLI, true, false)).isEqualTo(Evidence.DOUBTFUL);
        assertThat(standstill.evidence(LINE, 20 * MILLI, false, true)).isEqualTo(Evidence.NONE);
        assertThat(standstill.evidence(LINE, 300 * MILLI, true, true)).isEqualTo(Evidence.NONE);
    }

    public void aWaitForThePesOwnThreadsIsNoSignOfALateCall() {
        for (String call : List.of("ExecutorService.close", "FutureTask.get", "ForkJoinPool.close", "Thread.join")) {
            Place place = new Place(call, "App.main", "App.java:9");
            assertThat(lasting(20 * MILLI).evidence(place, 20 * MILLI, true, true))
                    .as(call)
                    .isEqualTo(Evidence.NONE);
        }
    }

    public void oneLookThatFindsAllAtRestProvesIt() {
        Standstill standstill = new Standstill();
        standstill.extend(0, MILLI);
        standstill.noteEnded(tally.watch(new Receive(2)));

        assertThat(standstill.evidence(LINE, MILLI, false, false)).isEqualTo(Evidence.UNCHECKED);
        standstill.noteCheck(false);
        assertThat(standstill.evidence(LINE, MILLI, false, false)).isEqualTo(Evidence.DOUBTFUL);
        standstill.noteCheck(true);
        standstill.noteCheck(false);
        assertThat(standstill.evidence(LINE, MILLI, false, false)).isEqualTo(Evidence.PROVEN);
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
        standstill.noteCheck(true);
        return standstill;
    }

    private static StackTraceElement frame(String type, String method) {
        return new StackTraceElement(type, method, "App.java", 7);
    }
}
