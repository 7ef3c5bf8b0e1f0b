package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jmca.shmem.Span;
import org.jmca.shmem.Status;
import org.jmca.shmem.Team;
import org.jmca.spi.pml.Messages;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;
import org.testng.annotations.Test;

/** The contract of a pml component. It is tested through {@link Team}, since core does all waiting for it. */
public abstract class MessagesContract extends ComponentContract<Messages> {
    private static final int BUFFER = 8192;
    private static final int QUARTER = BUFFER / 4 / Long.BYTES;

    /** For subclasses. */
    protected MessagesContract() {}

    /** By default there are two hosts on a seeded fabric with rails. */
    @Override
    protected TestJob job(int nPes) {
        return TestJob.of(nPes).hosts(2).fabric(Fabric.seeded(nPes).rails());
    }

    /** Data, matching, threads, mistakes and futures agree with the semantic suite's models. */
    @Test
    public void followsTheModel() {
        Semantics checks = new Semantics(1, 1, "tagged", "matching", "talkers", "misfits", "posted", "messages");
        runWithSmallBuffer(4, pe -> checks.run(pe.shmem));
    }

    /** Sends end without a receive up to the limit, whatever credit is under way, and the next waits for room. */
    @Test
    public void buffersUpToTheLimit() {
        runWithSmallBuffer(2, pe -> {
            Team world = pe.shmem.world();
            for (int round = 0; round < 3; round++) {
                // Less than any component would report as credit.
                world.sendReceive(pe.next(), Span.of(new long[1]), pe.next(), Span.of(new long[1]), 9);
                for (int tag = 0; tag < 4; tag++) {
                    world.send(pe.next(), tag, Span.of(Pe.longs(tag, QUARTER)));
                }
                CompletableFuture<Void> fifth = world.sendAsync(pe.next(), 4, Span.of(Pe.longs(4, QUARTER)));
                world.probe(pe.next(), 4);
                world.sync();
                assertFalse(fifth.isDone(), "a send past the limit must wait");
                world.sync();
                world.receive(pe.next(), 0, long[].class);
                fifth.join();
                for (int tag = 1; tag <= 4; tag++) {
                    assertEquals(
                            world.receive(pe.next(), Team.ANY, long[].class).value(), Pe.longs(tag, QUARTER));
                }
                world.sync();
            }
        });
    }

    /** A posted receive is served behind any number of unmatched messages, while neither PE makes a call. */
    @Test
    public void servesAPostedReceiveUnaided() {
        CountDownLatch served = new CountDownLatch(1);
        runWithSmallBuffer(2, pe -> {
            Team world = pe.shmem.world();
            long[] arrived = new long[5000];
            if (pe.me == 0) {
                for (int i = 0; i < 300; i++) {
                    var _ = world.sendAsync(1, 1, Span.of(new long[QUARTER]));
                }
                var _ = world.sendAsync(1, 2, Span.of(Pe.longs(7, arrived.length)));
            } else {
                var _ = world.receiveAsync(0, 2, Span.of(arrived)).thenRun(served::countDown);
            }
            served.await();
            if (pe.me == 1) {
                assertEquals(arrived, Pe.longs(7, arrived.length), "the posted receive's data");
            }
        });
    }

    /** A closed team still delivers its sends, and what is sent to it takes up no room. */
    @Test
    public void closesAContext() {
        runWithSmallBuffer(2, pe -> {
            Team world = pe.shmem.world();
            Team team = world.split(0, 0);
            List<CompletableFuture<Void>> sends = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                sends.add(team.sendAsync(pe.next(), i, Span.of(Pe.longs(i, QUARTER))));
            }
            if (pe.me == 0) {
                team.close();
            }
            world.sync();
            for (int i = 0; pe.me == 1 && i < 10; i++) {
                assertEquals(team.receive(0, i, long[].class).value(), Pe.longs(i, QUARTER), "a closed team's send");
            }
            sends.forEach(CompletableFuture::join);
            world.send(pe.next(), 0, Span.of(new long[4 * QUARTER]));
            world.sync();
            assertEquals(
                    world.probe(pe.next(), 0), new Status(pe.next(), 0, 4 * QUARTER), "a send of the whole buffer");
            assertTrue(sends.stream().noneMatch(CompletableFuture::isCompletedExceptionally), "all sends end well");
        });
    }

    /** A PE that is making a team keeps messages for teams that it does not know, but only until that call ends. */
    @Test
    public void dropsWhatReachesAClosedTeamDuringASplit() {
        CompletableFuture<Thread> splitting = new CompletableFuture<>();
        runWithSmallBuffer(2, pe -> {
            Team world = pe.shmem.world();
            Team team = world.split(0, 0);
            if (pe.me == 1) {
                team.close();
                splitting.complete(Thread.currentThread());
            } else {
                Thread receiver = splitting.join();
                while (receiver.getState() == Thread.State.RUNNABLE) {
                    Thread.yield();
                }
                team.send(1, 0, Span.of(new long[4 * QUARTER]));
            }
            world.split(0, 0).close();
            if (pe.me == 0) {
                world.sendAsync(1, 0, Span.of(new long[4 * QUARTER])).get(10, TimeUnit.SECONDS);
            }
            world.sync();
        });
    }

    private void runWithSmallBuffer(int nPes, Check<Messages> check) {
        attempt(job(nPes).set("pml_buffer", BUFFER), UnaryOperator.identity(), check)
                .orThrow();
    }
}
