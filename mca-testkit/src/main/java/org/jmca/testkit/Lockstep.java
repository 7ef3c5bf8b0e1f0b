package org.jmca.testkit;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jmca.shmem.Shmem;
import org.jmca.spi.job.Job;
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
    private volatile boolean on;
    private volatile int round;
    private volatile int measurements;
    private volatile int steps;

    // Guarded by this.
    private final @Nullable Thread[] callers;
    private final int[] vainPolls;
    private CountDownLatch nextRound = new CountDownLatch(1);
    private int waiting;
    private boolean held;
    private int firstRound;
    private int arrived;

    Lockstep(SimNode[] nodes) {
        this.nodes = nodes;
        this.callers = new Thread[nodes.length];
        this.vainPolls = new int[nodes.length];
    }

    int measure(Shmem shmem, Runnable operation) {
        CountDownLatch start = arrive(shmem.myPe());
        while (start.getCount() > 0) {
            shmem.module(Job.class).orElseThrow().check();
            await(start);
        }
        operation.run();
        int ended = finish();
        Progress progress = shmem.module(Progress.class).orElseThrow();
        for (long wait = Progress.START; measurements == ended; ) {
            wait = progress.idle(wait, "the other PEs, to count steps");
        }
        return steps;
    }

    /** The last PE to arrive begins the first round. */
    private synchronized CountDownLatch arrive(int pe) {
        CountDownLatch start = nextRound;
        callers[pe] = Thread.currentThread();
        if (++arrived == nodes.length) {
            arrived = 0;
            firstRound = advanceRound();
            on = true;
            restart();
        }
        return start;
    }

    /** Returns how many measurements had ended before this one. The last PE to finish ends it. */
    private synchronized int finish() {
        int before = measurements;
        if (++arrived == nodes.length) {
            arrived = 0;
            on = false;
            steps = round - firstRound;
            restart();
            measurements = before + 1;
        }
        return before;
    }

    private int advanceRound() {
        int next = round + 1;
        round = next;
        return next;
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

    /**
     * Notes a poll that found nothing, and returns whether steps are being counted. A PE that waits sleeps here, in
     * progress context, until the next round: nothing can reach it before, and a thousand polling PEs would leave no
     * time for those that have work.
     */
    boolean foundNothing(int pe) {
        CountDownLatch next = on ? countVainPoll(pe) : null;
        if (next != null) {
            await(next);
        }
        return on;
    }

    private synchronized @Nullable CountDownLatch countVainPoll(int pe) {
        if (vainPolls[pe] < IDLE_POLLS) {
            // A caller that has parked in its wait polls again only when it is woken.
            LockSupport.unpark(callers[pe]);
        }
        if (!on || !Thread.currentThread().equals(callers[pe]) || ++vainPolls[pe] < IDLE_POLLS) {
            return null;
        }
        if (vainPolls[pe] == IDLE_POLLS && ++waiting == nodes.length && held) {
            advanceRound();
            restart();
            return null;
        }
        return nextRound;
    }

    /** Gives up now and then, so that the caller can notice a failure. */
    private static void await(CountDownLatch latch) {
        try {
            boolean _ = latch.await(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void restart() {
        Arrays.fill(vainPolls, 0);
        waiting = 0;
        held = false;
        for (SimNode node : nodes) {
            node.signal();
        }
        nextRound.countDown();
        nextRound = new CountDownLatch(1);
    }
}
