package org.jmca.pmi.tcp;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jmca.component.SetupException;

/**
 * The one thread that uses a PE's start-up sockets. So the application's interrupts cannot close them, and the direct
 * buffers that NIO caches for a thread go with the job. Only {@link #execute} and {@link #close} are for other threads.
 */
final class EventLoop {
    /** How long the last messages get to leave. */
    private static final Duration LINGER = Duration.ofSeconds(3);

    private static final long FULL_HEAP_PAUSE_NANOS = 5_000_000;

    private final Selector selector;
    private final Thread thread;
    private final Consumer<Throwable> onCrash;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Timer> timers = new PriorityQueue<>(Comparator.comparingLong(Timer::due));
    private final long origin = System.nanoTime();
    private boolean closing;
    private boolean lingered;

    private record Timer(long due, Runnable action) {}

    EventLoop(String name, Consumer<Throwable> onCrash) {
        this.onCrash = onCrash;
        this.thread = new Thread(null, this::run, name, 0, false);
        thread.setDaemon(true);
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new SetupException("cannot watch sockets: " + e.getMessage() + "; see ulimit -n");
        }
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            closeQuietly(selector);
            throw new SetupException("cannot start the thread " + name + ": " + e + "; see ulimit -u");
        }
    }

    void execute(Runnable task) {
        tasks.add(task);
        selector.wakeup();
    }

    void schedule(Duration delay, Runnable action) {
        // Half the range keeps the sum from overflowing.
        long nanos = Math.min(TimeUnit.NANOSECONDS.convert(delay), Long.MAX_VALUE / 2);
        timers.add(new Timer(now() + nanos, action));
    }

    /** Nanoseconds since this loop was made. */
    long now() {
        return System.nanoTime() - origin;
    }

    /** The loop then owns the channel, and closes it at the latest when it ends. */
    SelectionKey register(SelectableChannel channel, int operations, Runnable onReady) throws ClosedChannelException {
        return channel.register(selector, operations, onReady);
    }

    /** Frees the descriptors and ports of closed channels now. NIO otherwise waits for the next selection. */
    void releaseClosed() {
        try {
            selector.selectNow();
        } catch (IOException e) {
            throw new IllegalStateException("cannot watch sockets", e);
        }
    }

    /** Sends what is queued, closes every channel and waits for the thread. An interrupt's flag is kept. */
    void close() {
        execute(() -> {
            closing = true;
            timers.clear();
            schedule(LINGER, () -> lingered = true);
        });
        boolean interrupted = Thread.interrupted();
        try {
            // The limit is for a look-up in a name server that does not answer, which nothing can cut short.
            thread.join(LINGER.plusSeconds(1));
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception e) {
            // The descriptor is gone either way.
        }
    }

    private void run() {
        try {
            while (!closing || (!lingered && hasOutput())) {
                try {
                    selector.select(millisToNextTimer());
                    runReady();
                } catch (OutOfMemoryError heapFull) {
                    // The application may be about to mend that, and closed links would look like this PE's death.
                    LockSupport.parkNanos(FULL_HEAP_PAUSE_NANOS);
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            onCrash.accept(e);
        } finally {
            List.copyOf(selector.keys()).forEach(key -> closeQuietly(key.channel()));
            closeQuietly(selector);
        }
    }

    private void runReady() {
        // A copy, since a handler may select again.
        List<SelectionKey> ready = List.copyOf(selector.selectedKeys());
        selector.selectedKeys().clear();
        for (SelectionKey key : ready) {
            if (key.isValid()) {
                ((Runnable) key.attachment()).run();
            }
        }
        while (!timers.isEmpty() && timers.element().due() <= now()) {
            timers.remove().action().run();
        }
        // Last, since a selection in a handler swallows the wake-up that announced a task.
        for (Runnable task; (task = tasks.poll()) != null; ) {
            task.run();
        }
    }

    /** As the selector wants it: 0 is for ever. */
    private long millisToNextTimer() {
        if (!selector.selectedKeys().isEmpty()) {
            return 1;
        }
        return timers.isEmpty() ? 0 : Math.max(1, Math.ceilDiv(timers.element().due() - now(), 1_000_000));
    }

    private boolean hasOutput() {
        return selector.keys().stream()
                .anyMatch(key -> key.isValid() && (key.interestOps() & SelectionKey.OP_WRITE) != 0);
    }
}
