package org.jmca.core.pmi;

import java.util.ArrayList;
import java.util.List;
import org.jmca.core.lifecycle.CallSite;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the exceptions that have ended threads of this process, since others may wait for those threads in vain.
 * Each then goes where it would have gone: to the application's default handler, or to standard error.
 */
final class UncaughtExceptions implements Thread.UncaughtExceptionHandler {
    private static final int MOST_LISTED = 5;
    private static final int LONGEST_TEXT = 200;

    private final Thread.@Nullable UncaughtExceptionHandler next = Thread.getDefaultUncaughtExceptionHandler();
    private final List<String> lines = new ArrayList<>();
    private long count;

    void install() {
        Thread.setDefaultUncaughtExceptionHandler(this);
    }

    /** A handler that the application has set meanwhile stays. */
    void uninstall() {
        if (equals(Thread.getDefaultUncaughtExceptionHandler())) {
            Thread.setDefaultUncaughtExceptionHandler(next);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        try {
            remember(thread, thrown);
        } finally {
            if (next != null) {
                next.uncaughtException(thread, thrown);
            } else {
                System.err.print("Exception in thread \"" + thread.getName() + "\" ");
                thrown.printStackTrace(System.err);
            }
        }
    }

    /** A line for each of the first few, each after a line break. */
    synchronized String describe() {
        return String.join("", lines) + (count > lines.size() ? "\nand " + (count - lines.size()) + " more died" : "");
    }

    private void remember(Thread thread, Throwable thrown) {
        String text = thrown.toString().lines().findFirst().orElse("");
        List<String> frames = CallSite.of(thrown.getStackTrace()).frames();
        add("\nthread \"" + thread.getName() + "\" died of " + text.substring(0, Math.min(text.length(), LONGEST_TEXT))
                + (frames.isEmpty() ? "" : ", at " + frames.getFirst()));
    }

    private synchronized void add(String line) {
        if (count++ < MOST_LISTED) {
            lines.add(line);
        }
    }
}
