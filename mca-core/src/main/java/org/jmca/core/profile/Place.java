package org.jmca.core.profile;

import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.core.lifecycle.CallSite;

/**
 * The line of the application that a stack trace leads to.
 *
 * @param call the API method that it called, such as "Team.allReduce", or empty if it called none
 * @param method the application's class and method
 * @param line such as "Heat.java:42"
 */
public record Place(String call, String method, String line) {
    /** Stands for calls from the library's own threads, and for those beyond the limit on lines. */
    static final Place ELSEWHERE = new Place("other", "", "(elsewhere)");

    private static final String API = "org.jmca.shmem.";

    /** Finds places, and remembers which classes are the application's. */
    public static final class Finder {
        private final Map<String, Boolean> isApplication = new ConcurrentHashMap<>();

        /** Reads frames from the innermost one on, and no further than it must. */
        public Place find(Iterator<StackTraceElement> frames) {
            StackTraceElement called = null;
            while (frames.hasNext()) {
                StackTraceElement frame = frames.next();
                if (isApplication(frame)) {
                    String method = frame.getClassName() + "." + frame.getMethodName();
                    return new Place(called == null ? "" : nameOf(called), method, lineOf(frame));
                }
                if (frame.getClassName().startsWith(API) || isFuture(frame)) {
                    called = frame;
                }
            }
            return ELSEWHERE;
        }

        private boolean isApplication(StackTraceElement frame) {
            return isApplication.computeIfAbsent(
                    frame.getClassName(),
                    _ -> !CallSite.of(new StackTraceElement[] {frame}).frames().isEmpty());
        }

        private static boolean isFuture(StackTraceElement frame) {
            return frame.getClassName().startsWith("org.jmca.core.")
                    && frame.getClassName().endsWith("Future");
        }

        private static String nameOf(StackTraceElement called) {
            String type = isFuture(called) ? "Future" : called.getClassName().substring(API.length());
            String name = type + "." + called.getMethodName();
            // All that these wait for by themselves is the end of the job.
            return name.equals("Shmem.run") || name.equals("Shmem.call") ? "Shmem.close" : name;
        }

        private static String lineOf(StackTraceElement frame) {
            String file = frame.getFileName() == null ? frame.getClassName() : frame.getFileName();
            return frame.getLineNumber() > 0 ? file + ":" + frame.getLineNumber() : file;
        }
    }
}
