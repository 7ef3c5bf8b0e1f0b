package org.jmca.core.heap;

import java.util.concurrent.atomic.AtomicLong;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.job.Progress;

/**
 * Counts the calls that are using one symmetric array, so that {@code free} can wait for them. An array's arena guards
 * loads and stores; this guards whatever reaches the array by its location, such as a message, a neighbour or an adapter.
 *
 * <p>Collectives are counted apart. One that a member has entered cannot end without the others, so they must not be
 * refused. While PEs find out whether any collective still uses the array, new ones are held back instead.
 */
public final class UseCount {
    /** Stands for memory that is not symmetric, and counts nothing. */
    public static final UseCount NONE = new UseCount(false, UseCount.FREED);

    private static final String FREED = "this symmetric memory has been freed, or its Shmem closed";

    // The state, from its low end: calls (31 bits), collectives (31), and two flags.
    private static final long CALL = 1;
    private static final long COLLECTIVE = 1L << 31;
    private static final long HOLDING_BACK = 1L << 62;
    private static final long RETIRED = 1L << 63;
    private static final long FLAGS = HOLDING_BACK | RETIRED;

    private final AtomicLong state = new AtomicLong();
    private final Use call = new Use(CALL);
    private final Use collective = new Use(COLLECTIVE);
    private final boolean counting;
    private final String refusal;
    private int heldBack;
    private volatile long admissions;

    /** Ends a use when it is closed, which any thread may do, once. All uses of a kind share one, to save garbage. */
    public final class Use implements AutoCloseable {
        private final long unit;

        private Use(long unit) {
            this.unit = unit;
        }

        @Override
        public void close() {
            if (counting) {
                state.getAndAdd(-unit);
            }
        }
    }

    UseCount() {
        this(FREED);
    }

    /** Counts the calls on something else than an array, and refuses them with that message once it is retired. */
    public UseCount(String refusal) {
        this(true, refusal);
    }

    private UseCount(boolean counting, String refusal) {
        this.counting = counting;
        this.refusal = refusal;
    }

    /**
     * Keeps the array until the use is closed. What is left in the ordering by then is completed by the {@code quiet}
     * in {@code free}.
     *
     * @throws IllegalStateException if the array has been freed
     */
    public Use acquire() {
        if (counting && (state.getAndAdd(CALL) & RETIRED) != 0) {
            call.close();
            throw new IllegalStateException(refusal);
        }
        return call;
    }

    /** Runs a call as one use, and fails the job if an Error cuts it short. Paths that must not allocate do so in line. */
    public void during(JobState job, Runnable code) {
        try (var _ = acquire()) {
            code.run();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Does {@link #acquire} for a collective. While the array is being freed, it may wait before it returns or throws. */
    public Use acquireForCollective(Progress progress) {
        if (counting && !tryAcquireForCollective()) {
            awaitAdmission(progress);
        }
        return collective;
    }

    /** Whether new uses are refused. A use that could wait for ever must look here, and end. */
    public boolean isRetired() {
        return (state.get() & RETIRED) != 0;
    }

    /** Throws as {@link #acquire} would. */
    public void checkNotRetired() {
        if (isRetired()) {
            throw new IllegalStateException(refusal);
        }
    }

    void holdBackCollectives() {
        state.updateAndGet(now -> now | HOLDING_BACK);
    }

    /** Lets in the collectives that are being held back now, but no later ones. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only written under the monitor.
    synchronized void admitCollectives() {
        state.getAndAdd(heldBack * COLLECTIVE);
        heldBack = 0;
        admissions++;
    }

    boolean hasCollectives() {
        return (state.get() & ~FLAGS) >= COLLECTIVE;
    }

    /** Refuses new uses, and returns whether this was the first call to do so. */
    public boolean retire() {
        return (state.getAndUpdate(now -> now | RETIRED) & RETIRED) == 0;
    }

    public boolean isIdle() {
        return (state.get() & ~FLAGS) == 0;
    }

    private boolean tryAcquireForCollective() {
        for (long now; ((now = state.get()) & FLAGS) == 0; ) {
            if (state.compareAndSet(now, now + COLLECTIVE)) {
                return true;
            }
        }
        return false;
    }

    private void awaitAdmission(Progress progress) {
        long before = joinHeldBack();
        try {
            for (long wait = Progress.START; admissions == before && !isRetired(); ) {
                wait = progress.idle(wait, "the free() of a collective's array");
            }
        } catch (RuntimeException jobEnded) {
            if (leaveHeldBack(before)) {
                collective.close();
            }
            throw jobEnded;
        }
        if (!leaveHeldBack(before)) {
            throw new IllegalStateException(refusal);
        }
    }

    private synchronized long joinHeldBack() {
        heldBack++;
        return admissions;
    }

    /** Returns whether the caller has been admitted. */
    private synchronized boolean leaveHeldBack(long admissionsBefore) {
        boolean admitted = admissions != admissionsBefore;
        if (!admitted) {
            heldBack--;
        }
        return admitted;
    }
}
