package org.jmca.shmem;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * A lock for all threads of all PEs. It is owned by a thread, is not reentrant, and has no conditions.
 *
 * <p>{@link #lock} is first come, first served, for up to 64 threads of each PE at once. The calls that can give up
 * take no place in that queue: they get the lock only when nobody holds or awaits it.
 */
public final class SymmetricLock implements Lock {
    // A queue lock after Mellor-Crummey and Scott: each waiter watches a word of its own PE. A place in the queue has
    // two words, and is known by the number pe * PLACES + slot + 1.
    private static final int PLACES = Long.SIZE;
    private static final long TAIL = 2 * PLACES;
    private static final long NOBODY = 0;
    private static final long FIRST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 2_000_000;
    private static final long CHECK_EVERY_NANOS = 100_000_000;
    private static final int CHECK_EVERY_TURNS = 32;

    private final Stack stack;
    private final LongArray words;
    private final int home;
    private final AtomicLong slotsTaken = new AtomicLong();
    private volatile @Nullable Thread owner;
    private int ownerSlot;

    SymmetricLock(Stack stack) {
        this.stack = stack;
        this.words = new LongArray(stack, CallKind.ALLOCATE_LOCK, TAIL + 1);
        this.home = (int) (words.number() % stack.job().nPes());
    }

    /**
     * Waits for the lock. An interrupt does not end the wait, and its flag stays set.
     *
     * @throws IllegalStateException if this thread holds it already
     * @throws ShmemException if a PE has closed while it held or awaited the lock; that ends the job
     */
    @Override
    public void lock() {
        checkUsable();
        int slot;
        for (long wait = Progress.START; (slot = takeSlot()) < 0; ) {
            wait = stack.progress().idle(wait, this);
        }
        long ahead = words.on(home).getAndSet(TAIL, placeOf(slot));
        if (ahead != NOBODY) {
            tell(ahead, nextOf(slotAt(ahead)), placeOf(slot));
            awaitWord(turnOf(slot), ahead);
        }
        own(slot);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        while (!tryLock(CHECK_EVERY_NANOS, TimeUnit.NANOSECONDS)) {
            long last = tail();
            if (isDeserted(last) && tail() == last) {
                failBecauseOf(last);
            }
        }
    }

    @Override
    public boolean tryLock() {
        checkUsable();
        int slot = takeSlot();
        if (slot < 0) {
            return false;
        }
        if (words.on(home).compareAndExchange(TAIL, NOBODY, placeOf(slot)) != NOBODY) {
            giveSlot(slot);
            return false;
        }
        own(slot);
        return true;
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        long start = System.nanoTime();
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (tryLock()) {
                return true;
            }
            long waited = System.nanoTime() - start;
            if (waited >= unit.toNanos(time)) {
                return false;
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(pause, unit.toNanos(time) - waited));
        }
    }

    /**
     * Completes this PE's operations, as {@link Shmem#quiet} does, and passes the lock on.
     *
     * @throws IllegalMonitorStateException if this thread does not hold it
     */
    @Override
    public void unlock() {
        words.allocation.checkAlive();
        if (!Thread.currentThread().equals(owner)) {
            throw new IllegalMonitorStateException("this thread does not hold " + this);
        }
        stack.transfers().quiet();
        int slot = ownerSlot;
        owner = null;
        if (words.on(home).compareAndExchange(TAIL, placeOf(slot), NOBODY) != placeOf(slot)) {
            long next = awaitWord(nextOf(slot), NOBODY);
            tell(next, turnOf(slotAt(next)), 1);
        }
        giveSlot(slot);
    }

    /** Always throws {@link UnsupportedOperationException}. */
    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("a SymmetricLock has no conditions; await an array's element instead");
    }

    /** Frees the lock. Every PE must call it, as for {@link SymmetricArray#free}. */
    public void free() {
        words.free();
    }

    /** The lock's number among the job's allocations. */
    @Override
    public String toString() {
        return "the lock of allocation number " + words.number();
    }

    private void checkUsable() {
        words.allocation.checkAlive();
        stack.job().check();
        if (Thread.currentThread().equals(owner)) {
            throw new IllegalStateException("this thread holds " + this + " already, and it is not reentrant");
        }
    }

    private void own(int slot) {
        ownerSlot = slot;
        owner = Thread.currentThread();
    }

    private void tell(long place, long word, long value) {
        words.on(peAt(place)).setAtomic(word, value);
        stack.progress().flush();
    }

    /** Waits for a word that the thread at that place sets, or with {@link #NOBODY} one that has just queued up. */
    private long awaitWord(long index, long setter) {
        long value;
        long turns = 0;
        for (long wait = Progress.START; (value = words.getAcquire(index)) == 0; ) {
            if (++turns > ClosingPeers.QUICK_TURNS && turns % CHECK_EVERY_TURNS == 0) {
                // A newcomer is the tail, unless others have followed it, and then the next of those looks at it.
                long place = setter != NOBODY ? setter : tail();
                if (isDeserted(place) && words.getAcquire(index) == 0) {
                    failBecauseOf(place);
                }
            }
            wait = stack.progress().idle(wait, this);
        }
        return value;
    }

    private long tail() {
        return words.on(home).getAtomic(TAIL);
    }

    private boolean isDeserted(long place) {
        return place != NOBODY && stack.closingPeers().isClosing(peAt(place));
    }

    /** No waiter can leave the queue, so the lock is lost for good, and so is every PE that needs it. */
    private void failBecauseOf(long place) {
        String message = "PE " + peAt(place) + " called close() while it held or awaited " + this
                + ", which other PEs are waiting for; unlock before closing";
        stack.job().end(Ending.deadlock(stack.job().myPe(), message));
        stack.job().check();
    }

    /** Returns a slot whose words are cleared, or -1 if all are taken. */
    private int takeSlot() {
        long before = slotsTaken.getAndUpdate(taken -> taken | (taken + 1));
        if (before == -1) {
            return -1;
        }
        int slot = Long.numberOfTrailingZeros(~before);
        words.set(nextOf(slot), 0);
        words.set(turnOf(slot), 0);
        return slot;
    }

    private void giveSlot(int slot) {
        slotsTaken.addAndGet(-(1L << slot));
    }

    private long placeOf(int slot) {
        return (long) stack.job().myPe() * PLACES + slot + 1;
    }

    private static int peAt(long place) {
        return (int) ((place - 1) / PLACES);
    }

    private static int slotAt(long place) {
        return (int) ((place - 1) % PLACES);
    }

    private static long nextOf(int slot) {
        return 2L * slot;
    }

    private static long turnOf(int slot) {
        return 2L * slot + 1;
    }
}
