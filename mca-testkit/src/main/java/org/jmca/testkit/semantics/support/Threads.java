package org.jmca.testkit.semantics.support;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;

/** Runs code on several threads of one PE. */
public final class Threads {
    private Threads() {}

    public interface Work {
        void run(int thread) throws Exception;
    }

    /** Runs the work on platform and virtual threads by turns, and throws the first failure as soon as there is one. */
    public static void run(int count, Work work) throws InterruptedException, ExecutionException {
        int[] started = {0};
        var service = new ExecutorCompletionService<Integer>(
                task -> (started[0]++ % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual()).start(task));
        for (int i = 0; i < count; i++) {
            int thread = i;
            var _ = service.submit(() -> {
                work.run(thread);
                return thread;
            });
        }
        for (int i = 0; i < count; i++) {
            service.take().get();
        }
    }
}
