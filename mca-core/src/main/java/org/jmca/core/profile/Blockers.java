package org.jmca.core.profile;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.locks.LockSupport;
import org.jmca.core.os.Threads;
import org.jspecify.annotations.Nullable;

/**
 * The objects on which one thread parks. A future has a new one for each wait. Where a wait has none, as in {@code
 * Thread.join}, the thread stands in for it. The tally's monitor guards this.
 */
final class Blockers {
    private static final long UNREAD = Long.MIN_VALUE;

    /** A virtual thread's stack is read again after this for each thread, which keeps that to a tenth of a core. */
    private static final long STACK_NANOS_PER_THREAD = 100_000;

    private final Thread thread;
    private final Lookout lookout;

    private long cpuAtStack = UNREAD;
    private long stackReadAt = System.nanoTime();
    private boolean stackShowsWait;

    Blockers(Thread thread, Lookout lookout) {
        this.thread = thread;
        this.lookout = lookout;
    }

    /** It misses the timed waits that only {@link #showsWait} tells from sleep. */
    static boolean isBlocked(Thread thread) {
        return LockSupport.getBlocker(thread) != null || ThreadUsage.stateOf(thread) == Thread.State.WAITING;
    }

    /** Whether the stack is that of a wait with no blocker. A pipe's {@code read} waits so too, but is I/O. */
    static boolean showsWait(List<StackTraceElement> stack) {
        boolean waits = false;
        for (StackTraceElement frame : stack) {
            String type = frame.getClassName();
            if (type.startsWith("java.io.")) {
                return false;
            }
            if (!type.startsWith("java.") && !type.startsWith("jdk.")) {
                break;
            }
            waits |= type.equals(Object.class.getName())
                    || (type.equals(ForkJoinTask.class.getName())
                            && frame.getMethodName().equals("awaitDone"));
        }
        return waits;
    }

    static boolean isLatch(Object blocker) {
        return blocker.getClass().getNestHost() == CountDownLatch.class;
    }

    /** A latch's synchronizer gives its count only in its text, in a form that the JDK specifies. */
    static boolean isOpenLatch(Object blocker) {
        return isLatch(blocker) && blocker.toString().contains("State = 0,");
    }

    /** Null while the thread runs, sleeps or does I/O. */
    @Nullable
    Object current() {
        Object blocker = LockSupport.getBlocker(thread);
        Thread.State state = blocker == null ? ThreadUsage.stateOf(thread) : null;
        if (state == Thread.State.TIMED_WAITING) {
            return isInTimedWait() ? thread : null;
        }
        cpuAtStack = UNREAD;
        if (blocker == null) {
            return state == Thread.State.WAITING ? thread : null;
        }
        return Threads.isFutureBlocker(blocker) || isParked() ? blocker : null;
    }

    /** A thread has its blocker before it parks, and until it runs again. A virtual one is runnable once unparked. */
    boolean isParked() {
        Thread.State state = ThreadUsage.stateOf(thread);
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }

    /** For a thread with no clock to tell that it has run. The caller then reads the stack. */
    boolean takeTurnToReadStack() {
        long now = System.nanoTime();
        boolean isDue = now - stackReadAt > STACK_NANOS_PER_THREAD * lookout.threads();
        stackReadAt = isDue ? now : stackReadAt;
        return isDue;
    }

    /** Reading a stack is slow, so it is done only if the thread may have run. */
    private boolean isInTimedWait() {
        long cpu = ThreadUsage.cpuNanos(thread);
        if (cpu != cpuAtStack || (cpu == ThreadUsage.UNKNOWN && takeTurnToReadStack())) {
            cpuAtStack = cpu;
            stackShowsWait = showsWait(ThreadUsage.stackOf(thread));
        }
        return stackShowsWait;
    }
}
