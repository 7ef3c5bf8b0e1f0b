package org.jmca.shmem;

import com.typesafe.config.Config;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jmca.core.lifecycle.Errors;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lifecycle.Lifecycle;
import org.jmca.core.profile.Activity;
import org.jmca.core.runtime.Stack;
import org.jmca.core.runtime.Startup;
import org.jmca.core.team.CallKind;
import org.jmca.spi.spml.Transfers;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/**
 * This PE's handle on the job. Without a launcher, a program is a job of one PE.
 *
 * {@snippet :
 * Shmem.run(shmem -> {
 *     LongArray tickets = shmem.allocateLongs(1);
 *     long mine = tickets.on(0).getAndAdd(0, 1);
 *     long sum = shmem.world().allReduce(mine, Op.SUM);
 * });
 * }
 *
 * <p>Allocation is collective over the world: every PE makes the same calls in the same order. If any PE cannot have
 * the memory, all get the same {@link ShmemException}, and the job can go on.
 */
public final class Shmem implements AutoCloseable {
    /** A constant, since a manifest does not survive an application's repackaging. A test compares it with the POM. */
    private static final String VERSION = "0.2.0";

    private final Stack stack;
    private final JobState job;
    private final Team world;
    private final Team host;

    private Shmem(Stack stack) {
        this.stack = stack;
        this.job = stack.job();
        this.world = new Team(stack, stack.teams().world(), true);
        this.host = new Team(stack, stack.teams().host(), true);
        stack.messenger().endMakingTeams();
    }

    /**
     * Joins the job, runs the program and closes. If start-up fails, the program throws, or it returns from a job that
     * has failed, this says so once and ends the job, this process included, with status 1. Prefer it to {@link
     * #init}: a collective {@code close} cannot see the exception that caused it, and so would wait for the others.
     */
    public static void run(Program program) {
        runWith(null, program);
    }

    /** Does {@link #run(Program)} with the parameters under {@code mca} in a config, in place of application.conf. */
    public static void run(Config config, Program program) {
        runWith(Objects.requireNonNull(config), program);
    }

    /**
     * Joins the job as {@link #init()} does, runs the task, closes, and returns the task's result. This is the way to
     * embed JMCA. If the task throws, this fails the job for the other PEs and throws that exception.
     *
     * @throws ShmemException if the job cannot start or has failed, even if the task has caught that; or with the task's
     *     checked exception as its cause
     */
    public static <R extends @Nullable Object> R call(Task<R> task) {
        Objects.requireNonNull(task);
        return callIn(init(), task);
    }

    /** Does {@link #call(Task)} with the parameters under {@code mca} in a config, in place of application.conf. */
    public static <R extends @Nullable Object> R call(Config config, Task<R> task) {
        Objects.requireNonNull(task);
        return callIn(init(config), task);
    }

    /** Does {@link #call(Task)} in a new job, which it joins as {@link #init(Rendezvous)} does. */
    public static <R extends @Nullable Object> R call(Rendezvous rendezvous, Task<R> task) {
        Objects.requireNonNull(task);
        return callIn(init(rendezvous), task);
    }

    /** Does {@link #call(Rendezvous, Task)} with the parameters under {@code mca} in a config. */
    public static <R extends @Nullable Object> R call(Rendezvous rendezvous, Config config, Task<R> task) {
        Objects.requireNonNull(task);
        return callIn(init(rendezvous, config), task);
    }

    /**
     * Joins the job, for code that cannot put its work in one {@link #call(Task)}. A failure then leaves this JVM
     * running. Only a PE's {@link #exit}, or the loss of the launcher, ends it.
     *
     * @throws ShmemException if the job cannot start, or this launched process has joined it before
     */
    public static Shmem init() {
        return new Shmem(Startup.join(Launch.current(), null, new ApiErrors()));
    }

    /** Does {@link #init()} with the parameters under {@code mca} in a config, in place of application.conf. */
    public static Shmem init(Config config) {
        return new Shmem(Startup.join(Launch.current(), Objects.requireNonNull(config), new ApiErrors()));
    }

    /**
     * Joins a new job, whatever launcher this process has and however many jobs it has joined before. Nothing in that
     * job ends this JVM.
     *
     * @throws ShmemException if the job cannot start, the time runs out, or the thread is interrupted
     */
    public static Shmem init(Rendezvous rendezvous) {
        return new Shmem(Startup.join(Launch.current(), null, rendezvous.request(), new ApiErrors()));
    }

    /** Does {@link #init(Rendezvous)} with the parameters under {@code mca} in a config. */
    public static Shmem init(Rendezvous rendezvous, Config config) {
        Objects.requireNonNull(config);
        return new Shmem(Startup.join(Launch.current(), config, rendezvous.request(), new ApiErrors()));
    }

    /** The version of JMCA, such as "0.2.0". */
    public static String version() {
        return VERSION;
    }

    /** This PE's number, from 0 to {@code nPes() - 1}. */
    public int myPe() {
        return job.myPe();
    }

    /** The number of PEs in the job. */
    public int nPes() {
        return job.nPes();
    }

    /** The team of all PEs, in which a rank is a PE's number. */
    public Team world() {
        return world;
    }

    /** The team of the PEs on this host. */
    public Team host() {
        return host;
    }

    /** Allocates that many zeroed longs on every PE. */
    public LongArray allocateLongs(long length) {
        return job.guarded(() -> new LongArray(stack, CallKind.ALLOCATE, length));
    }

    /** Allocates that many zeroed ints on every PE. */
    public IntArray allocateInts(long length) {
        return job.guarded(() -> new IntArray(stack, length));
    }

    /** Allocates that many zeroed doubles on every PE. */
    public DoubleArray allocateDoubles(long length) {
        return job.guarded(() -> new DoubleArray(stack, length));
    }

    /** Allocates that many zeroed floats on every PE. */
    public FloatArray allocateFloats(long length) {
        return job.guarded(() -> new FloatArray(stack, length));
    }

    /** Allocates that many zeroed shorts on every PE. */
    public ShortArray allocateShorts(long length) {
        return job.guarded(() -> new ShortArray(stack, length));
    }

    /** Allocates that many zeroed bytes on every PE. */
    public ByteArray allocateBytes(long length) {
        return job.guarded(() -> new ByteArray(stack, length));
    }

    /** Allocates one lock that all PEs share. */
    public SymmetricLock allocateLock() {
        return job.guarded(() -> new SymmetricLock(stack));
    }

    /** Makes earlier puts, atomics and signals to each PE take effect before later ones to that PE. */
    public void fence() {
        job.check();
        try {
            stack.ordering().fence();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /**
     * Completes this thread's puts, async gets, atomics and signals, and those of threads that it has synchronized
     * with. All PEs can then see them.
     */
    public void quiet() {
        job.check();
        try (var _ = job.profiler().begin(Activity.QUIET)) {
            stack.ordering().quiet();
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Does {@link #quiet()} for the operations to one PE, of every context. It need not wait for any other PE. */
    public void quiet(int pe) {
        checkPe(pe, nPes());
        job.check();
        try (var _ = job.profiler().begin(Activity.QUIET)) {
            stack.ordering().quiet(pe);
        } catch (Error e) {
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    /** Makes a context, whose operations can be completed apart from all others. It is local. */
    public ShmemContext newContext() {
        job.check();
        return new ShmemContext(stack);
    }

    /** Does {@link #quiet()} and then {@code world().sync()}. */
    public void barrier() {
        try (var _ = job.profiler().begin(Activity.COLLECTIVE)) {
            quiet();
            world.sync();
        }
    }

    /**
     * Sends a message, and has finished with the payload on return. Messages to one PE arrive in order, but are not
     * ordered against puts. Once a peer has a limit's worth unreceived, this waits for it to receive.
     *
     * @throws ShmemException if that PE has closed instead, or PEs are waiting for each other to receive
     */
    public void send(int pe, byte[] payload) {
        checkPe(pe, nPes());
        job.check();
        stack.transfers().send(pe, Objects.requireNonNull(payload));
    }

    /**
     * Waits for the next message from a PE.
     *
     * @throws ShmemException if that PE has closed and no message of it is left; or if the thread is interrupted, in
     *     which case the flag stays set and no message is lost
     */
    public Message receive(int pe) {
        checkPe(pe, nPes());
        return receive(pe, Transfers.FOREVER).orElseThrow();
    }

    /**
     * Does {@link #receive} for whichever PE has sent.
     *
     * @throws ShmemException also if all other PEs have closed, but only on the thread that opened this Shmem, and not
     *     if this PE has ever sent to itself
     */
    public Message receiveAny() {
        return receive(Transfers.ANY_PE, Transfers.FOREVER).orElseThrow();
    }

    /** Does {@link #receiveAny()}, and returns empty if the time runs out, whether or not others have closed. */
    public Optional<Message> receiveAny(Duration timeout) {
        return receive(Transfers.ANY_PE, Awaiting.nanos(timeout));
    }

    /** Fails the job without ending this JVM: the other PEs get a {@link PeerFailedException} that names the cause. */
    public void abort(Throwable cause) {
        stack.lifecycle().abort("it aborted with " + Objects.requireNonNull(cause));
    }

    /**
     * Ends every process of the job with this status. One caller is enough, and it does not return. A process that has
     * joined through a {@link Rendezvous} lives on, and this call and its others throw a {@link ShmemException}.
     */
    public void exit(int status) {
        stack.lifecycle().exit(status);
    }

    /**
     * Returns the stack's module or service of a type: the best module of a framework that a plugin added, an SPI
     * service, or the {@link org.jmca.stack.Composition}.
     */
    public <M> Optional<M> module(Class<M> type) {
        return stack.module(type);
    }

    /**
     * Completes this PE's operations, waits until all PEs close, and frees everything. After a failure it is local and
     * waits for nobody. It may be repeated. This PE's other waiting threads get an {@link IllegalStateException}.
     */
    @Override
    public void close() {
        stack.lifecycle().close();
    }

    static void checkPe(int pe, int nPes) {
        if (pe < 0 || pe >= nPes) {
            throw new IndexOutOfBoundsException("there is no PE " + pe + "; this job's PEs are 0 to " + (nPes - 1));
        }
    }

    private Optional<Message> receive(int pe, long timeoutNanos) {
        job.checkOpen();
        Transfers.Delivery delivery = stack.transfers().receive(pe, timeoutNanos);
        if (delivery == null) {
            // A short wait ends before it looks at the failure word, and its caller may be polling.
            job.check();
            return Optional.empty();
        }
        return Optional.of(new ReceivedMessage(delivery.source(), delivery.payload()));
    }

    private static void runWith(@Nullable Config config, Program program) {
        Objects.requireNonNull(program);
        Stack stack = Startup.joinOrExit(Launch.current(), config, new ApiErrors());
        if (stack == null) {
            return;
        }
        try {
            stack.lifecycle().showExceptions();
            program.run(new Shmem(stack));
            stack.lifecycle().checkNoFailure();
            stack.lifecycle().close();
        } catch (Throwable thrown) {
            stack.lifecycle().exitAfter(thrown);
        }
    }

    private static <R extends @Nullable Object> R callIn(Shmem shmem, Task<R> task) {
        Lifecycle lifecycle = shmem.stack.lifecycle();
        try {
            R result = task.call(shmem);
            lifecycle.finish();
            return result;
        } catch (RuntimeException | Error unchecked) {
            lifecycle.closeAfter(unchecked);
            throw unchecked;
        } catch (Throwable checked) {
            lifecycle.closeAfter(checked);
            if (checked instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            var wrapper = new ShmemException("the task threw " + checked);
            wrapper.initCause(checked);
            throw wrapper;
        }
    }

    private static final class ApiErrors implements Errors {
        @Override
        public RuntimeException error(String message) {
            return new ShmemException(message);
        }

        @Override
        public RuntimeException peerFailed(int pe, String message) {
            return new PeerFailedException(pe, message);
        }

        @Override
        public boolean isOurs(Throwable thrown) {
            return thrown instanceof ShmemException;
        }
    }
}
