package org.jmca.pmi.tcp;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jmca.component.SetupException;

/**
 * One call of the application's all-gather. It runs on the joining thread, since such functions use thread-locals, as
 * Spark's does. So the only way to end it at the timeout is to interrupt that thread.
 */
final class AllGatherCall {
    private final Thread caller = Thread.currentThread();
    private boolean returned;
    private boolean timedOut;

    private AllGatherCall() {}

    static List<String> run(Function<String, List<String>> allGather, String mine, EventLoop loop, Duration timeout) {
        AllGatherCall call = new AllGatherCall();
        loop.execute(() -> loop.schedule(timeout, call::timeOut));
        try {
            return allGather.apply(mine);
        } catch (Exception | LinkageError | AssertionError e) {
            // A function written in Scala or Kotlin may throw a checked exception.
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            var refusal = new SetupException("the all-gather threw " + Secret.hideGenerated(e.toString()));
            refusal.initCause(e);
            throw refusal;
        } finally {
            call.end(timeout);
        }
    }

    private synchronized void timeOut() {
        if (!returned) {
            timedOut = true;
            caller.interrupt();
        }
    }

    /** A timeout replaces whatever the interrupted function has returned or thrown. */
    private synchronized void end(Duration timeout) {
        returned = true;
        if (timedOut) {
            Thread.interrupted();
            throw new SetupException("start-up timed out after " + TcpLauncher.describe(timeout)
                    + " in the all-gather: some PE never came to it");
        }
    }
}
