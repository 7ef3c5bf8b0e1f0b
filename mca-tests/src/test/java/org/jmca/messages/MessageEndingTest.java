package org.jmca.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** PE 0 waits for PE 1 in every way that a message can, all at once. */
@Test(timeOut = 90_000)
public class MessageEndingTest {
    private static final int PAST_THE_BUFFER = 2048;

    public void aDeathEndsEveryWaitWithinFiveSeconds() {
        Fabric fabric = Fabric.ideal();
        CountDownLatch ended = new CountDownLatch(1);
        List<Throwable> thrown = new ArrayList<>();
        var _ = TestJob.of(2).hosts(2).fabric(fabric).set("pml_buffer", 1024).attempt(shmem -> {
            if (shmem.myPe() == 1) {
                shmem.world().probe(0, 0);
                fabric.kill(1);
                ended.await();
                return;
            }
            try {
                collect(startWaits(shmem.world()), thrown, 5);
            } finally {
                ended.countDown();
            }
        });

        assertThat(thrown).hasSize(8).hasOnlyElementsOfType(PeerFailedException.class);
    }

    public void soDoesACloseAndTheJobGoesOn() {
        List<Throwable> thrown = new ArrayList<>();
        TestJob.of(2).set("pml_buffer", 1024).run(shmem -> {
            if (shmem.myPe() == 0) {
                collect(startWaits(shmem.world()), thrown, 60);
            }
        });

        assertThat(thrown)
                .hasSize(8)
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(ShmemException.class)
                        .hasMessageContaining("PE 1 has called close()"));
    }

    private static List<FutureTask<Throwable>> startWaits(Team world) {
        var posted = world.receiveAsync(1, 1, span());
        var sent = world.sendAsync(1, 1, span());
        var undriven = CompletableFuture.allOf(world.receiveAsync(1, 2, span()));
        List<Runnable> waits = List.of(
                posted::join,
                sent::join,
                undriven::join,
                () -> world.receive(1, 3, span()),
                () -> world.receive(1, 4, byte[].class),
                () -> world.probe(1, 5),
                () -> world.sendReceive(1, span(), 1, span(), 6),
                () -> world.send(1, 0, span()));
        List<FutureTask<Throwable>> tasks = new ArrayList<>();
        for (Runnable wait : waits) {
            tasks.add(new FutureTask<>(() -> catchThrowable(wait::run)));
            Thread.ofPlatform().start(tasks.getLast());
        }
        return tasks;
    }

    private static void collect(List<FutureTask<Throwable>> waits, List<Throwable> thrown, int seconds)
            throws Exception {
        for (FutureTask<Throwable> wait : waits) {
            Throwable failure = wait.get(seconds, TimeUnit.SECONDS);
            thrown.add(failure instanceof ShmemException ? failure : failure.getCause());
        }
    }

    private static Span<byte[]> span() {
        return Span.of(new byte[PAST_THE_BUFFER]);
    }
}
