package org.jmca.mailboxes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Program;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.shmem.Team;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * A wait that may yet end gets one note, and goes on. What ends it here waits for that note, so it has been probed many
 * times by then. {@link MailboxDeadlockIT} has the waits that cannot end.
 */
@Test(timeOut = 60_000)
public class MailboxStallTest {
    private static final LongMailbox.Handler IGNORE = (_, _, _) -> {};

    /** Many times what a neighbour has room for. */
    private static final int FLOOD = 10_000;

    public void aSecondThreadMayJoinTheCollectiveThatKeepsAMemberFromFinish() {
        CompletableFuture<String> note = new CompletableFuture<>();
        String text = onlyNote(2, note, shmem -> {
            try (Team team = shmem.world().split(0, 0);
                    LongMailbox mailbox = team.longMailbox(1, IGNORE)) {
                FutureTask<Boolean> second = new FutureTask<>(
                        () -> {
                            note.join();
                            shmem.barrier();
                        },
                        true);
                if (shmem.myPe() == 0) {
                    Thread.ofPlatform().start(second);
                    mailbox.finish();
                    second.get();
                } else {
                    shmem.barrier();
                    mailbox.finish();
                }
            }
        });
        assertThat(text)
                .contains(
                        "PE 0 waits in finish() of mailbox 1 of the team of PEs 0, 1 for PE 1",
                        "PE 1: in Shmem.barrier");
    }

    @DataProvider
    Object[] waits() {
        return new Object[] {
            "in Shmem.receive",
            "in LongArray.await",
            "in SymmetricLock.lock",
            "join",
            "waiting for a future",
            "outside JMCA"
        };
    }

    /** PEs 0 and 1 are blocked on PE 2, which waits for PE 3. */
    @Test(dataProvider = "waits", timeOut = 60_000)
    @SuppressWarnings("LockNotBeforeTry") // Only the wait for the lock matters.
    public void aMemberThatWaitsForAThirdPeGetsOneNote(String wait) {
        CompletableFuture<String> note = new CompletableFuture<>();
        String text = onlyNote(4, note, shmem -> {
            LongArray flag = shmem.allocateLongs(1);
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 3) {
                lock.lock();
            }
            Team team = shmem.world().split(shmem.myPe() / 3, 0);
            LongMailbox mailbox = team.longMailbox(1, IGNORE);
            shmem.barrier();
            if (shmem.myPe() == 3) {
                note.join();
                shmem.send(2, new byte[1]);
                shmem.world().send(2, 0, Span.of(new long[1]));
                flag.on(2).put(0, 1);
                lock.unlock();
            } else if (shmem.myPe() == 2) {
                switch (wait) {
                    case "in Shmem.receive" -> shmem.receive(3);
                    case "in LongArray.await" -> flag.await(0, value -> value == 1);
                    case "in SymmetricLock.lock" -> {
                        lock.lock();
                        lock.unlock();
                    }
                    case "join" ->
                        shmem.world().receiveAsync(3, 0, Span.of(new long[1])).join();
                    case "waiting for a future" -> note.join();
                    default -> {
                        CountDownLatch noted = new CountDownLatch(1);
                        var _ = note.thenRun(noted::countDown);
                        noted.await();
                    }
                }
            } else {
                flood(mailbox, 2);
            }
            mailbox.finish();
            shmem.barrier();
        });
        assertThat(text)
                .containsPattern(
                        "^mca: note: PE [01] waits in send\\(\\) of mailbox 1 of the team of PEs 0, 1, 2 for PE 2")
                .containsPattern("PE 2: .*" + (wait.equals("join") ? "waiting for a message from PE 3" : wait)
                        + ".*MailboxStallTest.java")
                .contains("Call finish() before waiting for another member");
    }

    public void aHandlerThatWaitsGetsANote() {
        CompletableFuture<String> note = new CompletableFuture<>();
        String text = onlyNote(2, note, shmem -> {
            try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, _) -> note.join())) {
                if (shmem.myPe() == 0) {
                    mailbox.send(1, 0);
                }
                mailbox.finish();
            }
        });
        assertThat(text).contains("PE 0 waits in finish()", "for PE 1", "A handler must not wait");
    }

    /** PE 2 waits in finish all the while, and must not be blamed either. */
    public void aMemberThatComputesGetsNoNote() {
        Outcome outcome = job(3).run(shmem -> {
            try (LongMailbox mailbox = shmem.world().longMailbox(1, IGNORE)) {
                if (shmem.myPe() == 0) {
                    flood(mailbox, 1);
                } else if (shmem.myPe() == 1) {
                    Thread.sleep(150);
                }
                mailbox.finish();
            }
        });
        assertThat(outcome.reports()).isEmpty();
    }

    /** Two looks are at least 20 ms apart, so only a thread that has lost its core for that long may be blamed. */
    public void aMemberThatServesTheMailboxBetweenShortWaitsGetsNoNote() {
        AtomicLong longestPause = new AtomicLong();
        Outcome outcome = job(2).set("mailbox_report_after", "160ms").run(shmem -> {
            LongArray flag = shmem.allocateLongs(1);
            try (LongMailbox mailbox = shmem.world().longMailbox(1, IGNORE)) {
                long before = System.nanoTime();
                for (int turn = 0; shmem.myPe() == 1 && turn < 100; turn++) {
                    long start = System.nanoTime();
                    mailbox.poll();
                    longestPause.accumulateAndGet(System.nanoTime() - before, Math::max);
                    before = start;
                    var _ = flag.await(0, value -> value == 1, Duration.ofMillis(4));
                }
                mailbox.finish();
                longestPause.accumulateAndGet(shmem.myPe() == 1 ? System.nanoTime() - before : 0, Math::max);
            }
        });
        Duration pause = Duration.ofNanos(longestPause.get());
        if (!outcome.reports().isEmpty() && pause.toMillis() >= 20) {
            throw new SkipException("the note may be right: the polling thread was held up for " + pause);
        }
        assertThat(outcome.reports()).isEmpty();
    }

    private static void flood(LongMailbox mailbox, int rank) {
        for (int i = 0; i < FLOOD; i++) {
            mailbox.send(rank, i);
        }
    }

    private static String onlyNote(int nPes, CompletableFuture<String> note, Program program) {
        Outcome outcome = job(nPes).onReport(note::complete).run(program);
        assertThat(outcome.reports()).hasSize(1);
        return outcome.reports().getFirst();
    }

    private static TestJob job(int nPes) {
        return TestJob.of(nPes)
                .timeout(Duration.ofSeconds(20))
                .set("mailbox_batch_size", 512)
                .set("mailbox_report_after", "20ms");
    }
}
