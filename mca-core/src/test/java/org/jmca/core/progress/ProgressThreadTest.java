package org.jmca.core.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Transport;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class ProgressThreadTest {
    private static final long POLLS = 5;

    public void itNapsAfterTheApplicationsPollsUnlessThoseWereHandedOver() {
        assertThat(napsBeforeItPolls(POLLS - 1)).isEqualTo(1);
        assertThat(napsBeforeItPolls(POLLS)).isZero();
    }

    /** The thread reads the count of polls at its start, before each nap, and before it polls. */
    private static int napsBeforeItPolls(long handedOverAt) {
        AtomicInteger reads = new AtomicInteger();
        CompletableFuture<Integer> readsAtFirstPoll = new CompletableFuture<>();
        Transport transport = (Transport) Proxy.newProxyInstance(
                Transport.class.getClassLoader(), new Class<?>[] {Transport.class}, (_, method, _) -> {
                    if (!method.getName().equals("poll")) {
                        return false;
                    }
                    readsAtFirstPoll.complete(reads.get());
                    return 0;
                });
        Poller poller = new Poller(new JobState(0, 1, new byte[0], null), new ParkedThreads());
        ProgressThread thread = new ProgressThread(
                "progress", poller, transport, () -> reads.getAndIncrement() == 0 ? 0 : POLLS, () -> {});
        thread.takeOver(handedOverAt);
        poller.start(new Transport[] {transport}, new ProgressThread[] {thread});
        try {
            return readsAtFirstPoll.join() - 2;
        } finally {
            poller.stop();
        }
    }
}
