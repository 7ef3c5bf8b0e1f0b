package org.jmca.core.message;

import java.util.regex.Pattern;
import org.jmca.core.team.AsyncDriver;

/** Tells whether any code of the application can still run while the calling thread waits. */
public final class ApplicationThreads {
    /**
     * The threads that never call JMCA for the application: the JVM's own, and ours while they run no
     * callbacks. A virtual thread is not listed, but the JDK starts platform threads along with the first one.
     */
    private static final Pattern HARMLESS = Pattern.compile("Reference Handler|Finalizer|Signal Dispatcher"
            + "|Notification Thread|Common-Cleaner|DestroyJavaVM|Attach Listener|JFR .*|JDWP .*|jmca-.*");

    private ApplicationThreads() {}

    public static boolean isCallerTheOnlyOne(AsyncDriver callbacks) {
        // A callback may start a thread as its last act, and a thread an async call.
        return callbacks.isIdle() && allOthersAreHarmless() && callbacks.isIdle();
    }

    private static boolean allOthersAreHarmless() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[root.activeCount() + 1];
        int count = root.enumerate(threads);
        for (int i = 0; i < count; i++) {
            if (!threads[i].equals(Thread.currentThread())
                    && !HARMLESS.matcher(threads[i].getName()).matches()) {
                return false;
            }
        }
        // A full array may have left some out.
        return count < threads.length;
    }
}
