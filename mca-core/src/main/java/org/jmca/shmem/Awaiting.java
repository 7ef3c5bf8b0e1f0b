package org.jmca.shmem;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jmca.core.runtime.Stack;

/** What the waits for an element share. */
final class Awaiting {
    private Awaiting() {}

    /** Passes a moment of an interruptible wait for an element of the array. */
    static long idle(Stack stack, long state, SymmetricArray<?> array) {
        if (Thread.currentThread().isInterrupted()) {
            throw new ShmemException("interrupted while awaiting an element of " + array);
        }
        return stack.progress().idle(state, array);
    }

    /** Whether a timed wait is over. Even the shortest looks at the failure word. */
    static boolean isOver(Stack stack, long start, long limit) {
        if (System.nanoTime() - start < limit) {
            return false;
        }
        stack.job().check();
        return true;
    }

    /** A timeout in nanoseconds: a negative one is none left, and one too long to count is for ever. */
    static long nanos(Duration timeout) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }
}
