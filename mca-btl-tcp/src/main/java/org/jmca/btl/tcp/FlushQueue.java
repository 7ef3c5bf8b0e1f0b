package org.jmca.btl.tcp;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jmca.spi.job.Progress;

/** The connections that senders have left work on for progress context, so that a flush need not visit the others. */
final class FlushQueue {
    private final Progress progress;
    private final Queue<Connection> connections = new ArrayDeque<>();
    private volatile int size;

    /** Only a hint for senders, which may see an old value. */
    private int burst;

    FlushQueue(Progress progress) {
        this.progress = progress;
    }

    /** From any context. */
    void add(Connection connection) {
        synchronized (this) {
            connections.add(connection);
            size = connections.size();
        }
        progress.runSoon();
    }

    int size() {
        return size;
    }

    /** In progress context, if it is not empty. */
    synchronized Connection take() {
        Connection connection = connections.remove();
        size = connections.size();
        return connection;
    }

    /** The same for messages between which nobody has polled or flushed. */
    int burst() {
        return burst;
    }

    void endBurst() {
        burst++;
    }
}
