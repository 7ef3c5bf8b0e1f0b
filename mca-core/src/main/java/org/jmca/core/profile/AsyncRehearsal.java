package org.jmca.core.profile;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jmca.core.os.Threads;

/**
 * An async call of no job's. It makes the JVM link the code that times waits for futures, which takes 50 ms and more.
 */
final class AsyncRehearsal extends CompletableFuture<String> implements AsyncCall {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private AsyncRehearsal() {}

    /** It records nothing, and the tally is of no use afterwards. */
    static void run(Tally scratch) {
        scratch.close();
        AsyncRehearsal call = new AsyncRehearsal();
        CompletableFuture<String> promise = new CompletableFuture<>();
        var _ = call.thenAccept(promise::complete);
        Thread waiting = Threads.daemon("jmca-profile", promise::join);
        Threads.start(waiting);
        WatchedCall watched = scratch.watch(call);
        Threads.waitUntil(() -> Threads.futureBlockerOf(waiting) != null, PATIENCE);
        synchronized (scratch) {
            scratch.lookout.tick();
        }
        watched.complete(() -> call.complete(""));
    }

    @Override
    public Activity activity() {
        return Activity.MESSAGE;
    }

    @Override
    public void describe(Call wait) {}
}
