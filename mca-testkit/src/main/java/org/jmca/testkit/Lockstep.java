package org.jmca.testkit;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.shmem.Shmem;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Counts an operation's steps by delivering in rounds: a message is held until every PE has done all that it can
 * without it. Clocks carried by the messages would count too many, since a PE that starts late hears of later steps
 * before it takes its first.
 */
final class Lockstep {
    /** A PE waits once its own thread has polled in vain this often, looking at its operation in between. */
    private static final int IDLE_POLLS = 4;

    private final SimNode[] nodes;
    private final AtomicInteger arrivals = new AtomicInteger();
    private volatile boolean on;
    private volatile int round;

    // Guarded by this.
    private final @Nullable Thread[] callers;
    private final int[] vainPolls;
    private int waiting;
    private boolean held;
    private int firstRound;
    private int steps;

    Lockstep(SimNode[] nodes) {
        this.nodes = nodes;
        this.callers = new Thread[nodes.length];
        this.vainPolls = new int[nodes.length];
    }

    int measure(Shmem shmem, Runnable operation) {
        Progress progress = shmem.module(Progress.class).orElseThrow();
        meet(progress, this::begin);
        enter(shmem.myPe());
        operation.run();
        meet(progress, this::end);
        synchronized (this) {
            return steps;
        }
    }

    /** Waits for all PEs without a message. The last to come runs the action, and its extra arrival frees them. */
    private void meet(Progress progress, Runnable action) {
        int perMeeting = nodes.length + 1;
        int arrival = arrivals.incrementAndGet();
        int all = Math.ceilDiv(arrival, perMeeting) * perMeeting;
        if (arrival == all - 1) {
            action.run();
            arrivals.incrementAndGet();
        }
        for (long wait = Progress.START; arrivals.get() < all; ) {
            wait = progress.idle(wait, "the other PEs, to count steps");
        }
    }

    private synchronized void begin() {
        Arrays.fill(callers, null);
        restart();
        firstRound = ++round;
        on = true;
    }

    private synchronized void enter(int pe) {
        callers[pe] = Thread.currentThread();
    }

    private synchronized void end() {
        on = false;
        steps = round - firstRound;
        restart();
    }

    int round() {
        return round;
    }

    boolean holds(int sentInRound) {
        return on && sentInRound == round;
    }

    void sent(int pe) {
        if (on) {
            synchronized (this) {
                held = true;
                stirred(pe);
            }
        }
    }

    void stirred(int pe) {
        if (on) {
            synchronized (this) {
                waiting -= vainPolls[pe] >= IDLE_POLLS ? 1 : 0;
                vainPolls[pe] = 0;
            }
        }
    }

    void foundNothing(int pe) {
        if (on) {
            synchronized (this) {
                boolean waits = callers[pe] == Thread.currentThread() && ++vainPolls[pe] == IDLE_POLLS;
                if (on && waits && ++waiting == nodes.length && held) {
                    round++;
                    restart();
                }
            }
        }
    }

    private void restart() {
        Arrays.fill(vainPolls, 0);
        waiting = 0;
        held = false;
        for (SimNode node : nodes) {
            node.signal();
        }
    }
}
