package org.jmca.core.progress;

import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.progress.ParkedThreads.WakeUp;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Progress;

/**
 * How a thread waits: a backoff in four stages.
 *
 * <ol>
 *   <li>It only spins, for about as long as a cache line takes to cross the machine a few times. So a neighbour's store
 *       is seen at once, even in a job where a poll costs a system call.
 *   <li>It polls the transports on each turn, and goes back here whenever that does any work.
 *   <li>It also yields. A wait starts here while other threads want its core.
 *   <li>It parks, and the progress threads and the {@link Watcher} take over.
 * </ol>
 *
 * <p>A wait's state counts its turns up to {@link #TIMED}. After that it is the time at which the count ended, and in
 * the last stage that time negated.
 */
public final class ProgressEngine implements Progress {
    /** The state in which a wait begins to poll. A wait that only a message can end may start here. */
    public static final long POLLING = 100;

    private static final long TIMED = POLLING + 32;
    private static final long YIELD_AFTER_NANOS = 50_000;
    private static final long PARK_AFTER_NANOS = 1_500_000;
    /** A yield that takes this long has let another thread run. */
    private static final long CONTEXT_SWITCH_NANOS = 2_000;
    /** A thread that gives the core back within this time is waiting too, and not computing. */
    private static final long WAITERS_TURN_NANOS = 4 * YIELD_AFTER_NANOS;

    private final JobState job;
    private final boolean oversubscribed;
    private final ParkedThreads parked = new ParkedThreads();
    private final Poller poller;
    private final Watcher watcher;
    private final AtomicLong applicationPolls = new AtomicLong();
    private final long clockOrigin = System.nanoTime() - TIMED - 1;

    private boolean hasNeighbours;

    // The remaining fields are only hints, so threads share them without a lock.
    private long stateAfterStart = POLLING;
    /** Whether another waiter has this core too, as happens while a compiler or another program has the others. */
    private boolean sharingCore;

    private long lastYieldingWait;
    /** The id of the one thread that traffic keeps polling, and when it last did. */
    private long pollingThread;

    private long pollingThreadRenewed;

    /** With {@code oversubscribed}, PEs outnumber cores, and a wait gives up its core as soon as it has polled once. */
    public ProgressEngine(JobState job, boolean oversubscribed) {
        this.job = job;
        this.oversubscribed = oversubscribed;
        this.poller = new Poller(job, parked);
        this.watcher = new Watcher("jmca-watcher-" + job.myPe(), poller, parked);
    }

    @Override
    public long idle(long state, Object what) {
        if (state == START) {
            poller.flush();
            return stateAfterStart;
        }
        if (state > START && state < POLLING) {
            Thread.onSpinWait();
            return state + 1;
        }
        return shouldPark(state) ? pollAndPark(-state, what) : pollAndYield(state);
    }

    @Override
    public boolean shouldPark(long state) {
        return state < 0;
    }

    @Override
    public long watch(long state, Object what, BooleanSupplier ready, long timeoutNanos) {
        return parkUntil(WakeUp.WATCHED, state, what, ready, timeoutNanos);
    }

    @Override
    public long park(long state, Object what, BooleanSupplier ready, long timeoutNanos) {
        return parkUntil(WakeUp.DIRECT, state, what, ready, timeoutNanos);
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
     * Starts the watcher, and a progress thread for each named transport. The first of those also runs
     * {@code checkPeer} a few times a second.
     *
     * @param hasNeighbours whether any peer maps this PE's memory; if none does, only a poll can end a wait
     */
    public void start(SequencedMap<String, Transport> transports, Runnable checkPeer, boolean hasNeighbours) {
        this.hasNeighbours = hasNeighbours;
        stateAfterStart = hasNeighbours && !oversubscribed ? 1 : POLLING;
        ProgressThread[] threads = new ProgressThread[transports.size()];
        int next = 0;
        for (Map.Entry<String, Transport> transport : transports.entrySet()) {
            String name = "jmca-progress-" + transport.getKey() + "-" + job.myPe();
            Runnable check = next == 0 ? checkPeer : () -> {};
            threads[next++] =
                    new ProgressThread(name, poller, transport.getValue(), applicationPolls::getOpaque, check);
        }
        poller.start(transports.values().toArray(new Transport[0]), threads);
        watcher.start();
    }

    /** After this nothing runs in progress context, and the engine's threads have ended. Two threads may call it. */
    public synchronized void stop() {
        poller.stop();
        watcher.stop();
    }

    /** Says that application threads have stopped polling, so that the progress threads need not nap to find that out. */
    public void handOver() {
        poller.handOver(applicationPolls.getOpaque());
    }

    /** Has every parked thread look at its condition and the failure word. */
    public void wakeWaiters() {
        parked.wakeAll();
    }

    /** The threads that are parked just now, and what each waits for. */
    Map<Thread, Object> parkedThreads() {
        return parked.snapshot();
    }

    private long pollAndYield(long state) {
        job.check();
        long waited = state > TIMED ? now() - state : 0;
        // Only a change matters, so updates may be lost.
        applicationPolls.setOpaque(applicationPolls.getOpaque() + 1);
        if (poller.poll() > 0 && (state <= TIMED || claimPolling())) {
            return POLLING;
        }
        if (waited >= PARK_AFTER_NANOS) {
            return -state;
        }
        boolean yields = oversubscribed || sharingCore || waited >= YIELD_AFTER_NANOS;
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
     * A wait without a condition has to look for itself, on a timer. Traffic wakes only the first such thread, which then
     * polls: else each message would cost a wake-up for each of them.
     */
    private long pollAndPark(long began, Object what) {
        job.check();
        WakeUp wakeUp = parked.hasTrafficWaiter() ? WakeUp.DIRECT : WakeUp.ANY_WORK;
        boolean traffic = poller.poll() > 0 || sleep(wakeUp, began, what, () -> false, Watcher.backoff(now() - began));
        return traffic && claimPolling() ? POLLING : -began;
    }

    private long parkUntil(WakeUp wakeUp, long state, Object what, BooleanSupplier ready, long timeoutNanos) {
        if (!shouldPark(state)) {
            return idle(state, what);
        }
        poller.flush();
        if (!sleep(wakeUp, -state, what, ready, timeoutNanos)) {
            poller.poll(); // It is awake anyway.
            return state;
        }
        watcher.onActivity(System.nanoTime());
        // If the wait goes on, more changes may follow at once, so one thread polls briefly before it parks again.
        return claimPolling() ? now() - (PARK_AFTER_NANOS - YIELD_AFTER_NANOS) : state;
    }

    /** Parks once, and returns false if nothing has happened. */
    private boolean sleep(WakeUp wakeUp, long began, Object what, BooleanSupplier ready, long timeoutNanos) {
        boolean wasInterrupted = Thread.currentThread().isInterrupted();
        ParkedThreads.Entry entry = parked.enter(wakeUp, what, ready);
        try {
            // Whatever happens after these tests finds the thread registered.
            job.check();
            if (ready.getAsBoolean()) {
                return true;
            }
            if (wakeUp != WakeUp.ANY_WORK) {
                watcher.onActivity(began + clockOrigin);
            }
            if (wasInterrupted) {
                parkDespiteInterrupt(entry, ready, timeoutNanos);
            } else {
                LockSupport.parkNanos(timeoutNanos);
            }
            return entry.isWoken() || ready.getAsBoolean();
        } finally {
            parked.leave(wakeUp, entry);
        }
    }

    private static void parkDespiteInterrupt(ParkedThreads.Entry entry, BooleanSupplier ready, long timeoutNanos) {
        boolean _ = Thread.interrupted();
        try {
            // An interrupt leaves a permit, which would end the park at once. Using it up may swallow a real wake-up.
            LockSupport.parkNanos(1);
            if (!entry.isWoken() && !ready.getAsBoolean()) {
                LockSupport.parkNanos(timeoutNanos);
            }
        } finally {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Whether traffic may restart this thread's backoff. One polling thread answers peers faster than a progress
     * thread does, but if every waiter restarted, none would ever park while messages flow.
     */
    private boolean claimPolling() {
        long thread = Thread.currentThread().threadId();
        long now = now();
        if (thread != pollingThread && now - pollingThreadRenewed < PARK_AFTER_NANOS) {
            return false;
        }
        pollingThread = thread;
        pollingThreadRenewed = now;
        return true;
    }

    /**
     * Spinning only helps while the PE that is awaited has a core. In an oversubscribed job that is likely if nobody
     * wants this one. In another it is likely unless one short turn of some other thread is what ends each wait.
     */
    private void yieldAndAdapt(long waitBegan) {
        long before = now();
        Thread.yield();
        long away = now() - before;
        boolean firstOfWait = waitBegan != lastYieldingWait;
        lastYieldingWait = waitBegan;
        sharingCore = away >= CONTEXT_SWITCH_NANOS && (oversubscribed || (firstOfWait && away < WAITERS_TURN_NANOS));
        stateAfterStart = hasNeighbours && !sharingCore ? 1 : POLLING;
    }

    private long now() {
        return System.nanoTime() - clockOrigin;
    }
}
