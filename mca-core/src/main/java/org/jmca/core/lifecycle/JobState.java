package org.jmca.core.lifecycle;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jmca.core.os.Arenas;
import org.jmca.core.os.Threads;
import org.jmca.spi.job.Job;
import org.jspecify.annotations.Nullable;

/** The failure word that every wait checks, and this PE's way from running to closed. */
public final class JobState implements Job {
    /** A lost link may be a peer that left because of another's failure. Its notice gets this long to arrive. */
    private static final Duration NOTICE_GRACE = Duration.ofMillis(100);

    /** Once all PEs are known to be closing, a lost link is normal, and only says not to wait much longer. */
    private static final Duration PARTING_GRACE = Duration.ofSeconds(1);

    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(5);

    private final int myPe;
    private final int nPes;
    private final byte[] secret;
    private final Errors errors;
    private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();
    private final AtomicBoolean suspecting = new AtomicBoolean();
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final Arena loans = Arena.ofShared();

    private volatile boolean stopped;
    private volatile boolean parting;
    private volatile boolean closed;
    private volatile boolean exitReturned;
    private volatile @Nullable Thread closer;
    private volatile Consumer<Ending> listener = _ -> {};

    public JobState(int myPe, int nPes, byte[] secret, Errors errors) {
        this.myPe = myPe;
        this.nPes = nPes;
        this.secret = secret.clone();
        this.errors = errors;
    }

    @Override
    public int myPe() {
        return myPe;
    }

    @Override
    public int nPes() {
        return nPes;
    }

    @Override
    public byte[] secret() {
        return secret.clone();
    }

    @Override
    public void check() {
        if (stopped) {
            throwIfStopped();
        }
    }

    @Override
    public void peerFailed(int pe, String how) {
        peerFailed(pe, how, false);
    }

    /** With {@code reported}, the witness has told the user itself. */
    public void peerFailed(int pe, String how, boolean reported) {
        lost.add(pe);
        if (closed || ending.get() != null || suspecting.getAndSet(true)) {
            return;
        }
        Threads.daemon("jmca-failure-" + myPe, () -> {
                    BooleanSupplier settled = () -> closed || ending.get() != null;
                    Threads.waitUntil(settled, NOTICE_GRACE);
                    if (parting) {
                        Threads.waitUntil(settled, PARTING_GRACE);
                    }
                    end(Ending.failure(pe, how, reported));
                })
                .start();
    }

    @Override
    public void fail(String why) {
        end(Ending.failure(myPe, why, false));
    }

    @Override
    public RuntimeException error(String message) {
        return errors.error(message);
    }

    /** Whether a transport or the launcher has reported that PE gone, first or later. */
    public boolean isLost(int pe) {
        return lost.contains(pe);
    }

    /** Throws if this PE has closed, but not because the job has failed. */
    public void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this Shmem is closed");
        }
    }

    /** Does {@link #check} once a peer's loss that has just been reported has reached the failure word. */
    public void checkAfterSuspicion() {
        Threads.waitUntil(() -> stopped || !suspecting.get(), PARTING_GRACE);
        check();
    }

    /** Sets the failure word, unless it is set. */
    public void end(Ending cause) {
        if (!closed && ending.compareAndSet(null, cause)) {
            stopped = true;
            listener.accept(cause);
        }
    }

    public @Nullable Ending ending() {
        return ending.get();
    }

    /** Names what is told of the ending, on whichever thread sets it. It may be told twice. */
    public void onEnding(Consumer<Ending> listener) {
        this.listener = listener;
        Ending early = ending.get();
        if (early != null) {
            listener.accept(early);
        }
    }

    /**
     * Makes memory of a confined arena accessible to progress threads for the length of a blocking call. Its owner is
     * in that call and cannot free it. Every early way out, such as {@link #check}, ends all loans first.
     */
    public MemorySegment borrow(MemorySegment confined) {
        return confined.reinterpret(loans, null);
    }

    /** Takes back all that was {@linkplain #borrow borrowed}. Only for a job that has stopped. */
    public void endLoans() {
        synchronized (loans) {
            Arenas.close(loans);
        }
    }

    /** From now on only the calling thread may wait: the others find the PE closed. */
    public void beginClose() {
        closer = Thread.currentThread();
        stopped = true;
    }

    /** Whether all work was complete on every PE, so that no later failure matters. */
    public boolean isParting() {
        return parting;
    }

    /** Notes that every PE has begun to close. */
    public void beginParting() {
        parting = true;
    }

    public void endClose() {
        closed = true;
        stopped = true;
    }

    /** Notes that the process outlives {@code exit}, as a simulated PE's does. */
    public void exitReturned() {
        exitReturned = true;
    }

    public boolean hasExitReturned() {
        return exitReturned;
    }

    private void throwIfStopped() {
        Ending cause = ending.get();
        Thread closing = closer;
        if (cause == null && !closed && Thread.currentThread().equals(closing)) {
            return;
        }
        endLoans();
        if (cause != null && cause.kind() == Ending.Kind.EXIT) {
            // The process is about to end; an exception now would only be noise.
            Threads.waitUntil(() -> exitReturned, EXIT_PATIENCE);
        } else if (cause == null || closed) {
            throw new IllegalStateException("this Shmem is closed");
        }
        boolean byPeer = cause.kind() == Ending.Kind.FAILURE && cause.pe() != myPe;
        throw byPeer ? errors.peerFailed(cause.pe(), cause.message()) : errors.error(cause.message());
    }
}
