package org.jmca.runtime;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jmca.shmem.Codec;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemContext;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricLock;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** PE 0 makes a call with ever more room on its stack, and catches each overflow, while PE 1 makes it once. */
@Test(timeOut = 90_000)
@SuppressWarnings("LockNotBeforeTry")
public class CutShortTest {
    private record Pe(Shmem shmem, LongArray cells, SymmetricLock lock, int peer) {}

    private static final Map<String, Consumer<Pe>> CALLS = Map.ofEntries(
            entry("scalar", pe -> pe.shmem.world().allReduce(1, Op.SUM)),
            entry("span", pe -> pe.shmem.world().allReduce(pe.cells, pe.cells, Op.SUM)),
            entry("objects", pe -> pe.shmem.world().objects(Codec.strings()).allReduce("a", String::concat)),
            entry("split", pe -> pe.shmem.world().split(0, 0)),
            entry("allocate", pe -> pe.shmem.allocateLongs(1)),
            entry("atomic", pe -> pe.cells.on(pe.peer).getAndAdd(0, 1)),
            entry("get", pe -> pe.cells.on(pe.peer).get(0, Span.of(new long[2000]))),
            entry("gather", pe -> pe.cells.global().gather(Span.of(new long[2]), Span.of(new long[] {0, 2000}))),
            entry("context", CutShortTest::fetchInAContext),
            entry(
                    "message",
                    pe -> pe.shmem.world().sendReceive(pe.peer, pe.cells, pe.peer, Span.of(new long[2000]), 0)),
            entry("lock", pe -> {
                pe.lock.lock();
                pe.lock.unlock();
            }));

    @DataProvider
    Object[][] calls() {
        List<Object[]> rows = new ArrayList<>();
        for (String call : CALLS.keySet().stream().sorted().toList()) {
            rows.add(new Object[] {call, "tcp"});
            // On mapped memory these are single instructions or copies, which an overflow can only prevent.
            if (!call.equals("atomic") && !call.equals("get")) {
                rows.add(new Object[] {call, "sm"});
            }
        }
        return rows.toArray(Object[][]::new);
    }

    @Test(groups = "system", dataProvider = "calls", timeOut = 90_000)
    public void theCallHasNoEffectOrTheJobFailsWithTheError(String name, String btl) {
        Consumer<Pe> call = CALLS.get(name);
        List<Throwable> thrown = TestJob.of(2).set("btl", btl).call(shmem -> {
            Pe pe = new Pe(shmem, shmem.allocateLongs(2000), shmem.allocateLock(), 1 - shmem.myPe());
            call.accept(pe);
            shmem.barrier();
            FutureTask<Throwable> attempt = new FutureTask<>(() -> catchThrowable(() -> {
                if (shmem.myPe() == 0) {
                    callFromTheBottomUp(() -> call.accept(pe));
                } else {
                    call.accept(pe);
                }
                assertThat(shmem.world().allReduce(shmem.myPe() + 1, Op.SUM)).isEqualTo(3);
                assertThat(pe.cells.get(0)).isEqualTo(name.equals("atomic") ? 2 : 0);
            }));
            Thread.ofPlatform().stackSize(256 << 10).start(attempt);
            return attempt.get();
        });

        assertSuccessOrOverflow(thrown);
    }

    @DataProvider
    Object[] mailboxCalls() {
        return new Object[] {"send", "poll", "finish"};
    }

    @Test(dataProvider = "mailboxCalls", timeOut = 90_000)
    public void aMailboxLosesNoItemOrTheJobFailsWithTheError(String name) {
        assertSuccessOrOverflow(TestJob.of(2).set("mailbox_batch_size", 16).call(shmem -> {
            FutureTask<Throwable> attempt = new FutureTask<>(() -> catchThrowable(() -> {
                long[] sum = {0};
                LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, item) -> sum[0] += item[0]);
                Runnable send = () -> mailbox.send(1 - shmem.myPe(), 1);
                Map<String, Runnable> calls = Map.of("send", send, "poll", mailbox::poll, "finish", mailbox::finish);
                for (String bottomUp : List.of("none", shmem.myPe() == 0 ? name : "none")) {
                    send.run();
                    for (String step : List.of("send", "poll", "finish")) {
                        if (step.equals(bottomUp)) {
                            callFromTheBottomUp(calls.get(step));
                        } else {
                            calls.get(step).run();
                        }
                    }
                }
                assertThat(shmem.world().allReduce(sum[0], Op.SUM)).isEqualTo(8);
            }));
            Thread.ofPlatform().stackSize(256 << 10).start(attempt);
            return attempt.get();
        }));
    }

    private static void assertSuccessOrOverflow(List<Throwable> thrown) {
        if (thrown.getFirst() != null || thrown.getLast() != null) {
            assertThat(thrown)
                    .allSatisfy(failure -> assertThat(failure)
                            .isInstanceOf(ShmemException.class)
                            .hasMessageContainingAll("PE 0 failed", "StackOverflowError"));
        }
    }

    private static void fetchInAContext(Pe pe) {
        try (ShmemContext context = pe.shmem.newContext()) {
            pe.cells.on(pe.peer, context).getAndSetAsync(1, Span.of(new long[1]), Span.of(new long[1]));
        }
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void callFromTheBottomUp(Runnable call) {
        try {
            callFromTheBottomUp(call);
        } catch (StackOverflowError e) {
            call.run();
        }
    }
}
