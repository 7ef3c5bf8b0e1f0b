package org.jmca.btl.tcp;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jmca.spi.job.Progress;

/** The links that senders have left work on for progress context, so that a flush need not visit the others. */
final class Agenda {
    private final Progress progress;
    private final Queue<Link> links = new ArrayDeque<>();
    private volatile int size;

    /** Only a hint for senders, which may see an old value. */
    private int burst;

    Agenda(Progress progress) {
        this.progress = progress;
    }

    /** From any context. */
    void add(Link link) {
        synchronized (this) {
            links.add(link);
            size = links.size();
        }
        progress.runSoon();
    }

    int size() {
        return size;
    }

    /** In progress context, if it is not empty. */
    synchronized Link take() {
        Link link = links.remove();
        size = links.size();
        return link;
    }

    /** The same for messages between which nobody has polled or flushed. */
    int burst() {
        return burst;
    }

    void endBurst() {
        burst++;
    }
}
