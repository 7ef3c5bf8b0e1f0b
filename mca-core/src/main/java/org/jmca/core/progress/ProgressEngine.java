package org.jmca.core.progress;

import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Progress;

/**
 * How a thread waits. A wait's state first counts its turns, then holds the time at which it began to use the clock.
 *
 * <ol>
 *   <li>It only spins, for about as long as a cache line takes to cross the machine a few times. So a neighbour's store
 *       is seen at once, even in a job where a poll costs a system call.
 *   <li>It polls the transports on each turn, and goes back here whenever that does any work.
 *   <li>It also yields. A wait starts here while other threads want its core.
 *   <li>It parks for a small share of the time that it has waited, and the progress threads take over.
 * </ol>
 */
public final class ProgressEngine implements Progress {
    private static final long POLLING = 100;
    private static final long TIMED = POLLING + 32;
    private static final long BUSY_NANOS = 50_000;
    /** A yield that takes this long has let another thread run. */
    private static final long WANTED_NANOS = 2_000;
    /** A thread that gives the core back within this time is waiting too, and not computing. */
    private static final long TURN_NANOS = 4 * BUSY_NANOS;

    private static final long YIELD_NANOS = 1_500_000;
    private static final long SHORTEST_PARK_NANOS = 50_000;
    private static final long LONGEST_PARK_NANOS = 8_000_000;
    private static final int PARK_SHARE = 32;

    private final JobState job;
    private final boolean crowded;
    private final ParkedThreads parked = new ParkedThreads();
    private final Poller poller;
    private final AtomicLong applicationPolls = new AtomicLong();
    private final long clockOrigin = System.nanoTime() - TIMED - 1;

    private boolean neighbours;
    /** This and the next two are only hints, so threads share them without a lock. */
    private long afterStart = POLLING;
    /** Whether another waiter has this core too, as happens while a compiler or another program has the others. */
    private boolean takingTurns;
    /** When the wait that yielded last began. */
    private long lastToYield;

    /** With {@code crowded}, PEs outnumber cores, and a wait gives up its core as soon as it has polled once. */
    public ProgressEngine(JobState job, boolean crowded) {
        this.job = job;
        this.crowded = crowded;
        this.poller = new Poller(job, parked);
    }

    @Override
    public long idle(long state, Object what) {
        if (state == START) {
            poller.flush();
            return afterStart;
        }
        if (state >= POLLING) {
            return pollAndPause(state, what);
        }
        Thread.onSpinWait();
        return state + 1;
    }

    @Override
    public void flush() {
        poller.flush();
    }

    @Override
    public void runSoon() {
        poller.runSoon();
    }

    @Override
    public void addTask(Task task) {
        poller.addTask(task);
    }

    public Poller poller() {
        return poller;
    }

    /**
     * Starts a progress thread for each named transport. The first also runs {@code watch} a few times a second.
     *
     * @param neighbours whether any peer maps this PE's memory; if none does, only a poll can end a wait
     */
    public void start(SequencedMap<String, Transport> transports, Runnable watch, boolean neighbours) {
        this.neighbours = neighbours;
        afterStart = neighbours && !crowded ? 1 : POLLING;
        ProgressThread[] threads = new ProgressThread[transports.size()];
        int next = 0;
        for (Map.Entry<String, Transport> transport : transports.entrySet()) {
            String name = "jmca-progress-" + transport.getKey() + "-" + job.myPe();
            Runnable duty = next == 0 ? watch : () -> {};
            threads[next++] = new ProgressThread(name, poller, transport.getValue(), applicationPolls::getOpaque, duty);
        }
        poller.start(transports.values().toArray(new Transport[0]), threads);
    }

    /** After this nothing runs in progress context. */
    public void stop() {
        poller.stop();
    }

    /** Has every parked thread look at its condition and the failure word. */
    public void wakeWaiters() {
        parked.wakeAll();
    }

    /** The threads that are parked just now, and what each waits for. */
    public Map<Thread, String> parkedThreads() {
        return parked.snapshot();
    }

    private long pollAndPause(long state, Object what) {
        job.check();
        long waited = state > TIMED ? now() - state : 0;
        if (waited < YIELD_NANOS) {
            // Only a change matters, so updates may be lost.
            applicationPolls.setOpaque(applicationPolls.getOpaque() + 1);
        }
        if (poller.poll() > 0) {
            return POLLING;
        }
        if (waited >= YIELD_NANOS) {
            long nanos = Math.clamp(waited / PARK_SHARE, SHORTEST_PARK_NANOS, LONGEST_PARK_NANOS);
            return parked.park(nanos, what) ? POLLING : state;
        }
        boolean yields = crowded || takingTurns || waited >= BUSY_NANOS;
        if (!yields && state < TIMED) {
            return state + 1;
        }
        long began = state > TIMED ? state : now();
        if (yields) {
            yieldAndAdapt(began);
        }
        return began;
    }

    /**
     * Spinning only helps while the PE that is awaited has a core. In a crowded job that is likely if nobody wants this
     * one. In another it is likely unless one short turn of some other thread is what ends each wait.
     */
    private void yieldAndAdapt(long waitBegan) {
        long before = now();
        Thread.yield();
        long away = now() - before;
        boolean firstOfWait = waitBegan != lastToYield;
        lastToYield = waitBegan;
        takingTurns = away >= WANTED_NANOS && (crowded || (firstOfWait && away < TURN_NANOS));
        afterStart = neighbours && !takingTurns ? 1 : POLLING;
    }

    private long now() {
        return System.nanoTime() - clockOrigin;
    }
}
