package org.jmca.core.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.os.Threads;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Progress;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

@Test(timeOut = 60_000, singleThreaded = true)
public class ProgressEngineTest {
    private JobState job;
    private ProgressEngine progress;
    private ScriptedTransport transport;

    private static final class ScriptedTransport implements Transport {
        final AtomicInteger messages = new AtomicInteger();
        volatile Runnable inPoll = () -> {};
        volatile Runnable inBlock = () -> {};

        @Override
        public boolean reaches(int pe) {
            return false;
        }

        @Override
        public Endpoint endpoint(int pe) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int poll() {
            inPoll.run();
            return messages.getAndUpdate(left -> Math.max(0, left - 1)) > 0 ? 1 : 0;
        }

        @Override
        public boolean arm() {
            return true;
        }

        @Override
        public void block(long timeoutNanos) {
            inBlock.run();
            LockSupport.parkNanos(1_000_000);
        }

        @Override
        public void wake() {}
    }

    @BeforeMethod
    public void start() {
        job = new JobState(0, 1, new byte[0], null);
        progress = new ProgressEngine(job, false);
        transport = new ScriptedTransport();
        progress.start(new LinkedHashMap<>(Map.of("scripted", transport)), () -> {}, false);
    }

    @AfterMethod
    public void stop() {
        progress.stop();
    }

    public void trafficWakesNobodyAndAChangeWakesOnlyItsWaiter() throws Exception {
        int count = 200;
        var flags = new AtomicIntegerArray(count);
        var wakeUps = new AtomicInteger();
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int own = i;
            waiters.add(Thread.startVirtualThread(() -> watch(() -> flags.get(own) != 0, wakeUps)));
        }
        until(() -> progress.parkedThreads().size() == count);
        transport.messages.set(1000);
        until(() -> transport.messages.get() == 0);
        assertThat(wakeUps).hasValue(0);

        for (int i = 0; i < count; i++) {
            flags.set(i, 1);
            waiters.get(i).join();
            assertThat(wakeUps).hasValue(i + 1);
        }
    }

    public void aWaiterWhoseInterruptFlagIsSetStillParksAndKeepsTheFlag() throws Exception {
        var done = new AtomicBoolean();
        var wakeUps = new AtomicInteger();
        var kept = new AtomicBoolean();
        Thread waiter = Thread.ofPlatform().start(() -> {
            Thread.currentThread().interrupt();
            watch(done::get, wakeUps);
            kept.set(Thread.interrupted());
        });
        until(() -> waiter.getState() == Thread.State.TIMED_WAITING);
        done.set(true);
        waiter.join();
        assertThat(wakeUps).hasValue(1);
        assertThat(kept).isTrue();
    }

    public void aProgressThreadOutlivesAFullHeapBetweenPolls() {
        var errors = new AtomicInteger();
        transport.inBlock = () -> {
            errors.incrementAndGet();
            throw new OutOfMemoryError("Java heap space");
        };
        until(() -> errors.get() >= 2);
        transport.inBlock = () -> {};
        transport.messages.set(1);
        until(() -> transport.messages.get() == 0);
        assertThat(job.ending()).isNull();
    }

    public void anErrorInAPollFailsTheJobEvenIfReportingItFailsAtFirst() {
        var attempts = new AtomicInteger();
        @SuppressWarnings({"serial", "OverrideThrowableToString"})
        Error error = new OutOfMemoryError() {
            @Override
            public String toString() {
                if (attempts.incrementAndGet() < 5) {
                    throw new OutOfMemoryError();
                }
                return "the first error";
            }
        };
        transport.inPoll = () -> {
            transport.inPoll = () -> {};
            throw error;
        };
        until(() -> job.ending() != null);
        assertThat(job.ending().message()).contains("the first error");
        transport.messages.set(1);
        until(() -> transport.messages.get() == 0);
    }

    private void watch(BooleanSupplier done, AtomicInteger wakeUps) {
        for (long wait = Progress.START; !done.getAsBoolean(); ) {
            if (progress.shouldPark(wait)) {
                wait = progress.watch(wait, "a flag", done, Progress.FOREVER);
                wakeUps.incrementAndGet();
            } else {
                wait = progress.idle(wait, "a flag");
            }
        }
    }

    private static void until(BooleanSupplier condition) {
        Threads.waitUntil(condition, Duration.ofSeconds(30));
        assertThat(condition.getAsBoolean()).isTrue();
    }
}
