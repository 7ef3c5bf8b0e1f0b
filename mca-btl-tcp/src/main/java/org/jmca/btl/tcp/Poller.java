package org.jmca.btl.tcp;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The selector, which polling threads and the sleeping progress thread share. While that one sleeps in it, the others
 * do without: it comes out as soon as there is something to find. The selector is opened on first use.
 */
final class Poller {
    /** Deals with a socket that may be ready, in progress context. The socket may have been closed since. */
    interface Handler {
        /** Returns how much it did. */
        int ready();
    }

    private static final long NANOS_PER_MILLI = 1_000_000;

    private final ReentrantLock selecting = new ReentrantLock();
    private final AtomicBoolean armed = new AtomicBoolean();
    private final Queue<Handler> ready = new ArrayDeque<>();
    private final Consumer<SelectionKey> collect = this::collect;
    private final Consumer<SelectionKey> noteDue = this::noteDue;
    private volatile @Nullable Selector selector;
    private volatile boolean due;

    /** In progress context: watches a socket, or changes how it is watched. */
    SelectionKey register(SelectableChannel socket, int operations, Handler handler) throws IOException {
        Selector open = selector;
        if (open == null) {
            selector = open = Selector.open();
        }
        SelectionKey key = socket.register(open, operations, handler);
        changed();
        return key;
    }

    /** In progress context: closes a socket. The kernel hears of it with the next selection. */
    void close(SelectableChannel socket) {
        Sockets.close(socket);
        changed();
    }

    /** From any context: a sleeper does not see changes to keys. */
    void changed() {
        due = true;
        wake();
    }

    /** Whether the next selection is likely to find or do something. */
    boolean isDue() {
        return due;
    }

    /** In progress context: runs the handlers of the sockets that are ready. */
    int select() {
        Selector open = selector;
        if (open == null || !selecting.tryLock()) {
            return 0;
        }
        try {
            due = false;
            open.selectNow(collect);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            selecting.unlock();
        }
        int work = 0;
        for (Handler handler; (handler = ready.poll()) != null; ) {
            work += handler.ready();
        }
        return work;
    }

    private void collect(SelectionKey key) {
        ready.add((Handler) key.attachment());
    }

    private void noteDue(SelectionKey unused) {
        due = true;
    }

    void arm() {
        armed.set(true);
    }

    private void disarm() {
        armed.set(false);
    }

    /** Returns at once if another thread is selecting: that one is awake, and queueing for the lock would allocate. */
    void block(long timeoutNanos) {
        if (!selecting.tryLock()) {
            disarm();
            return;
        }
        try {
            // Another thread's selection may have swallowed the selector's wake-up, but not this flag.
            Selector open = selector;
            if (armed.get() && open != null && open.isOpen()) {
                open.select(noteDue, Math.max(1, Math.ceilDiv(timeoutNanos, NANOS_PER_MILLI)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            disarm();
            selecting.unlock();
        }
    }

    void wake() {
        Selector open = selector;
        if (armed.get() && armed.getAndSet(false) && open != null) {
            open.wakeup();
        }
    }

    void close() {
        wake();
        selecting.lock();
        try {
            Selector open = selector;
            if (open != null) {
                Sockets.close(open);
            }
        } finally {
            selecting.unlock();
        }
    }
}
