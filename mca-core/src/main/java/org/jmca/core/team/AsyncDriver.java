package org.jmca.core.team;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.spi.job.Progress;

/** The threads behind async calls: one that drives collectives while any are outstanding, and others for callbacks. */
public final class AsyncDriver {
    private static final String NAME = "jmca-async";

    private final ProgressEngine progress;
    private final ExecutorService threads;
    private final Set<AsyncQueue> queues = new CopyOnWriteArraySet<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicInteger unfinishedTasks = new AtomicInteger();

    public AsyncDriver(int myPe, ProgressEngine progress) {
        this(progress, Executors.newCachedThreadPool(code -> Threads.daemon(NAME + "-" + myPe, code)));
    }

    AsyncDriver(ProgressEngine progress, ExecutorService threads) {
        this.progress = progress;
        this.threads = threads;
    }

    /** Lets the threads end once they have nothing to do. */
    public void close() {
        threads.shutdown();
    }

    /** Does {@link ProgressEngine#handOver}. */
    public void handOverProgress() {
        progress.handOver();
    }

    void adopt(AsyncQueue queue) {
        queues.add(queue);
        if (!running.getAndSet(true)) {
            execute(() -> Threads.retryWhileHeapIsFull(this::drive));
        }
    }

    /**
     * Runs the code on a thread of its own, so that a callback that blocks holds up nothing else. If there is no room
     * for a thread, the job fails and the caller runs the code, which is then left only futures to complete.
     */
    public void execute(Runnable code) {
        Runnable counted = () -> {
            try {
                code.run();
            } finally {
                unfinishedTasks.decrementAndGet();
            }
        };
        unfinishedTasks.incrementAndGet();
        try {
            start(counted);
        } catch (SetupException refused) {
            progress.poller().fail(refused);
            counted.run();
        }
    }

    /** Whether no callback runs or is still to come. While any async call is outstanding, some thread attends to it. */
    public boolean isIdle() {
        return unfinishedTasks.get() == 0;
    }

    private void start(Runnable code) {
        try {
            Threads.execute(threads, NAME, code);
        } catch (RejectedExecutionException closed) {
            Threads.start(Threads.daemon(NAME, code));
        }
    }

    private void drive() {
        do {
            for (long wait = Progress.START; !queues.isEmpty(); ) {
                wait = advanceAll() ? Progress.START : idle(wait, "async collectives");
            }
            running.set(false);
        } while (!queues.isEmpty() && !running.getAndSet(true));
    }

    @SuppressWarnings("ModifyCollectionInEnhancedForLoop") // The set is copied on write.
    private boolean advanceAll() {
        boolean worked = false;
        for (AsyncQueue queue : queues) {
            worked |= queue.advance();
            if (queue.isEmpty()) {
                queues.remove(queue);
                if (!queue.isEmpty()) {
                    queues.add(queue);
                }
                worked = true;
            }
        }
        return worked;
    }

    /** Does {@link Progress#idle} for a thread that drives collectives. */
    long idle(long wait, Object what) {
        try {
            return progress.idle(wait, what);
        } catch (RuntimeException jobEnded) {
            Thread.yield(); // The next advance passes the failure on to the futures.
            return Progress.START;
        }
    }
}
