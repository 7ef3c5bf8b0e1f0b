package org.jmca.core.lifecycle;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jmca.component.SetupException;
import org.jmca.core.os.Arenas;
import org.jmca.core.os.Threads;
import org.jmca.core.profile.Profiler;
import org.jmca.spi.job.Job;
import org.jspecify.annotations.Nullable;

/** The state of {@link Lifecycle}'s machine, which every wait checks: this PE's phase, and why the job ended early. */
public final class JobState implements Job {
    /** A lost link may be a peer that left because of another's failure. Its notice gets this long to arrive. */
    private static final Duration NOTICE_GRACE = Duration.ofMillis(100);

    /** Once all PEs are known to be closing, a lost link is normal, and only says not to wait much longer. */
    private static final Duration PARTING_GRACE = Duration.ofSeconds(1);

    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(5);

    /** This has a limit only because a component may be waiting for the very thread that waits for it. */
    private static final Duration CLEANUP_PATIENCE = Duration.ofSeconds(30);

    /**
     * The Error, such as a stack overflow or a full heap, that has left one of the application's calls half done. Peers
     * may be in the middle of that call, so it fails the job. The call stores it here before it calls {@link #cutShort},
     * since its stack may have no room even for that.
     */
    public volatile @Nullable Error cutShortBy;

    private final int myPe;
    private final int nPes;
    private final byte[] secret;
    private final Errors errors;
    private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();
    private final AtomicBoolean suspecting = new AtomicBoolean();
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final List<Runnable> stopActions = new CopyOnWriteArrayList<>();
    private final Arena loans = Arena.ofShared();
    private final Profiler profiler = new Profiler();

    private volatile Phase phase = Phase.STARTING;

    /** Whether there is an ending or closing has begun, so that {@link #check} is one read while all is well. */
    private volatile boolean stopped;

    private volatile boolean cutShortTold;
    private volatile boolean cleanedUp;
    private volatile boolean exitReturned;
    private volatile @Nullable Thread closer;
    private volatile @Nullable Thread cleaner;
    private volatile Runnable beforeThrowing = () -> {};
    private volatile Consumer<Ending> listener = _ -> {};

    public JobState(int myPe, int nPes, byte[] secret, Errors errors) {
        this.myPe = myPe;
        this.nPes = nPes;
        this.secret = secret.clone();
        this.errors = errors;
        // A class whose initializer overflows the stack is lost for good, so that must not wait for a failure.
        var _ = Ending.Kind.FAILURE;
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
        if (stopped || cutShortBy != null) {
            throwIfStopped();
        }
    }

    @Override
    public boolean hasStopped(Thread thread) {
        return cutShortBy != null || (stopped && (isSettled() || !thread.equals(closer)));
    }

    @Override
    public void onStop(Runnable letGo) {
        stopActions.add(letGo);
    }

    public Profiler profiler() {
        return profiler;
    }

    /** Names what makes progress context let go of callers' memory. It runs each time before {@link #check} throws. */
    public void beforeThrowing(Runnable action) {
        beforeThrowing = action;
    }

    @Override
    public void peerFailed(int pe, String how) {
        peerFailed(pe, how, false);
    }

    /** With {@code reported}, the witness has told the user itself. */
    public void peerFailed(int pe, String how, boolean reported) {
        lost.add(pe);
        Ending loss = Ending.failure(pe, how, reported);
        if (isSettled() || suspecting.getAndSet(true)) {
            return;
        }
        try {
            Threads.start(
                    Threads.daemon("jmca-failure-" + myPe, () -> Threads.retryWhileHeapIsFull(() -> blame(loss))));
        } catch (SetupException | OutOfMemoryError noThread) {
            // Without the grace time the wrong PE may be blamed, but the job does end.
            end(loss);
        }
    }

    @Override
    public void fail(String why) {
        end(Ending.failure(myPe, why, false));
    }

    @Override
    public RuntimeException error(String message) {
        return errors.error(message);
    }

    /** Fails the job with {@link #cutShortBy} and returns that. If the stack or heap is too full, the next poll does. */
    public Error cutShort() {
        try {
            endAsCutShort();
            endLoans();
        } catch (VirtualMachineError stillExhausted) {
            // The application gets the first Error.
        }
        return Objects.requireNonNull(cutShortBy);
    }

    /** Runs a call, and fails the job if an Error cuts it short. Paths that must not allocate do the same in line. */
    public <T> T guarded(Supplier<T> call) {
        try {
            return call.get();
        } catch (Error e) {
            cutShortBy = e;
            throw cutShort();
        }
    }

    /** Whether a transport or the launcher has reported that PE gone, first or later. */
    public boolean isLost(int pe) {
        return lost.contains(pe);
    }

    public boolean isClosed() {
        return phase.isReleased();
    }

    /** Throws if this PE has closed, but not because the job has failed. */
    public void checkOpen() {
        if (phase.isReleased()) {
            throw new IllegalStateException("this Shmem is closed");
        }
    }

    /** Does {@link #check} once a peer's loss that has just been reported has become the ending. */
    public void checkAfterSuspicion() {
        Threads.waitUntil(() -> stopped || !suspecting.get(), PARTING_GRACE);
        check();
    }

    /** Runs code that sets up the way to a peer. If that fails because the job has ended, it throws that instead. */
    public <T> T reaching(Supplier<T> code) {
        try {
            return code.get();
        } catch (RuntimeException unreachable) {
            checkAfterSuspicion();
            throw unreachable;
        }
    }

    /** Does {@link #reaching(Supplier)} for code without a result. */
    public void reaching(Runnable code) {
        reaching(() -> {
            code.run();
            return true;
        });
    }

    /** Sets the ending, unless there is one. */
    public void end(Ending cause) {
        if (!phase.isReleased() && ending.compareAndSet(null, cause)) {
            stopped = true;
            listener.accept(cause);
        }
    }

    public @Nullable Ending ending() {
        if (cutShortBy != null && !cutShortTold) {
            endAsCutShort();
        }
        return ending.get();
    }

    /** The ending's message. It is empty if there is none, or if all PEs have completed their work all the same. */
    public String whyEndedEarly() {
        Ending cause = ending.get();
        return cause == null || phase.isJobComplete() ? "" : cause.message();
    }

    /** Names what is told of the ending, on whichever thread sets it. It may be told twice. */
    void onEnding(Consumer<Ending> listener) {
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
        beforeThrowing.run();
        stopActions.forEach(Runnable::run);
        synchronized (loans) {
            Arenas.close(loans);
        }
    }

    Phase phase() {
        return phase;
    }

    /** From {@link Phase#CLOSING} on, only the thread that entered it may wait: the others find the PE closed. */
    void enter(Phase next) {
        if (next == Phase.CLOSING) {
            closer = Thread.currentThread();
        }
        phase = next;
        if (next != Phase.RUNNING) {
            stopped = true;
        }
    }

    /** Runs components' last code before an {@code exit}. Other threads' calls keep quiet for as long as that takes. */
    void whileExiting(Runnable cleanup) {
        cleaner = Thread.currentThread();
        try {
            cleanup.run();
        } finally {
            cleaner = null;
            cleanedUp = true;
        }
    }

    /** Notes that the process outlives {@code exit}, as a simulated PE's does. */
    void exitReturned() {
        exitReturned = true;
    }

    boolean hasExitReturned() {
        return exitReturned;
    }

    /** An earlier attempt may have set the ending and got no further, so the listener is told in any case. */
    private void endAsCutShort() {
        fail("a call was cut short by " + cutShortBy);
        Ending cause = ending.get();
        if (cause != null) {
            stopped = true;
            listener.accept(cause);
        }
        cutShortTold = true;
    }

    private boolean isSettled() {
        return phase.isReleased() || ending.get() != null;
    }

    private void blame(Ending loss) {
        Threads.waitUntil(this::isSettled, NOTICE_GRACE);
        if (phase == Phase.PARTING) {
            Threads.waitUntil(this::isSettled, PARTING_GRACE);
        }
        end(loss);
    }

    /** The process is about to end, so an exception now would only be noise. */
    private void awaitEndOfProcess() {
        if (Thread.currentThread().equals(cleaner)) {
            return;
        }
        Threads.waitUntil(() -> cleanedUp || exitReturned, CLEANUP_PATIENCE);
        Threads.waitUntil(() -> exitReturned, EXIT_PATIENCE);
    }

    private void throwIfStopped() {
        boolean closed = phase.isReleased();
        Ending cause = ending();
        Thread closing = closer;
        if (cause == null && !closed && Thread.currentThread().equals(closing)) {
            return;
        }
        endLoans();
        if (cause != null && cause.kind() == Ending.Kind.EXIT) {
            awaitEndOfProcess();
        } else if (cause == null || closed) {
            throw new IllegalStateException("this Shmem is closed");
        }
        boolean byPeer = cause.kind() == Ending.Kind.FAILURE && cause.pe() != myPe;
        throw byPeer ? errors.peerFailed(cause.pe(), cause.message()) : errors.error(cause.message());
    }
}
