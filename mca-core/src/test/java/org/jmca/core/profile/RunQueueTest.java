package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jmca.core.os.Threads;
import org.testng.SkipException;
import org.testng.annotations.Test;

@Test(singleThreaded = true, timeOut = 60_000)
public class RunQueueTest extends WaitingProgram {
    public void itHoldsAThreadOnlyWhileThatIsReadyToRun() throws Exception {
        if (!Files.exists(Path.of("/proc/self/schedstat"))) {
            throw new SkipException("this kernel does not give threads' times");
        }
        var woken = new CountDownLatch(1);
        var parkAgain = new AtomicBoolean();
        var ended = new CountDownLatch(1);
        RunQueue queue = new RunQueue();
        run(Thread.ofPlatform().name("a) R (name"), () -> {
            woken.await();
            while (!parkAgain.get()) {
                Thread.onSpinWait();
            }
            ended.await();
        });
        try {
            Threads.waitUntil(() -> thread.getState() == Thread.State.WAITING, PATIENCE);
            assertThat(comesTrue(() -> isFoundAtRest(queue))).isTrue();
            woken.countDown();
            assertThat(comesTrue(() -> queue.holdsAny(List.of(thread)))).isTrue();
            parkAgain.set(true);
            assertThat(comesTrue(() -> isFoundAtRest(queue))).isTrue();
        } finally {
            woken.countDown();
            parkAgain.set(true);
            ended.countDown();
        }
        program.get();
    }

    private boolean isFoundAtRest(RunQueue queue) {
        long cpu = ThreadUsage.cpuNanos(thread);
        return !queue.holdsAny(List.of(thread)) && ThreadUsage.cpuNanos(thread) == cpu;
    }

    private static boolean comesTrue(BooleanSupplier condition) {
        var seen = new AtomicBoolean();
        Threads.waitUntil(() -> condition.getAsBoolean() && !seen.getAndSet(true), PATIENCE);
        return seen.get();
    }
}
