package org.jmca.core.profile;

import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
    private static final String JDK_FUTURE = CompletableFuture.class.getName();

    /** Finds places, and remembers which classes are the application's. */
    public static final class Finder {
        private final Map<String, Role> roles = new ConcurrentHashMap<>();

        private enum Role {
            APPLICATION,
            API,
            JDK_FUTURE,
            OTHER
        }

        /** Reads frames from the innermost one on, and no further than it must. */
        public Place find(Iterator<StackTraceElement> frames) {
            StackTraceElement called = null;
            StackTraceElement joined = null;
            while (frames.hasNext()) {
                StackTraceElement frame = frames.next();
                Role role = roles.computeIfAbsent(frame.getClassName(), Finder::roleOf);
                if (role == Role.APPLICATION) {
                    StackTraceElement named = called == null ? joined : called;
                    String method = frame.getClassName() + "." + frame.getMethodName();
                    return new Place(named == null ? "" : nameOf(named), method, lineOf(frame));
                }
                if (role == Role.API) {
                    called = frame;
                } else if (role == Role.JDK_FUTURE) {
                    joined = frame;
                }
            }
            return ELSEWHERE;
        }

        private static Role roleOf(String type) {
            if (CallSite.isApplication(type)) {
                return Role.APPLICATION;
            }
            if (type.equals(JDK_FUTURE)) {
                return Role.JDK_FUTURE;
            }
            return type.startsWith(API) || isFuture(type) ? Role.API : Role.OTHER;
        }

        private static boolean isFuture(String type) {
            return type.equals(JDK_FUTURE) || (type.startsWith("org.jmca.core.") && type.endsWith("Future"));
        }

        private static String nameOf(StackTraceElement called) {
            String type = isFuture(called.getClassName())
                    ? "Future"
                    : called.getClassName().substring(API.length());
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
