package org.jmca.support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;

/** Runs code on several threads of one PE. */
public final class Threads {
    private Threads() {}

    /** Gives each thread its number, waits for all, and throws what any of them threw. */
    public static void run(int count, IntConsumer body) throws InterruptedException, ExecutionException {
        try (ExecutorService pool = Executors.newFixedThreadPool(count)) {
            List<Future<?>> results = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int number = i;
                results.add(pool.submit(() -> body.accept(number)));
            }
            for (Future<?> result : results) {
                result.get();
            }
        }
    }
}
