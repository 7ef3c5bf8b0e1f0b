package org.jmca.core.profile;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jmca.core.lifecycle.CallSite;
import org.jspecify.annotations.Nullable;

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

    private static final String LIBRARY = "org.jmca.";
    private static final String API = "org.jmca.shmem.";
    private static final String JDK_FUTURE = CompletableFuture.class.getName();
    private static final String JDK_LOCK = ReentrantLock.class.getName();

    // A record's own go through method handles, which are slow until they are compiled.
    @Override
    public int hashCode() {
        return line.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Place place
                && line.equals(place.line)
                && call.equals(place.call)
                && method.equals(place.method);
    }

    /**
     * Finds places, and remembers them and which classes are the application's. It avoids {@code computeIfAbsent}: on
     * every frame that gets hot, and it is so large that compiling it takes a PE's core for long.
     */
    public static final class Finder {
        private final Map<String, Role> roles = new ConcurrentHashMap<>();
        private final Map<List<StackTraceElement>, Place> places = new ConcurrentHashMap<>();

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
                Role role = knownRoleOf(frame.getClassName());
                if (role == Role.APPLICATION) {
                    return knownPlaceOf(frame, called == null ? joined : called);
                }
                if (role == Role.API) {
                    called = frame;
                } else if (role == Role.JDK_FUTURE) {
                    joined = frame;
                }
            }
            return ELSEWHERE;
        }

        /**
         * Empty unless the application itself has called the JDK's method in which the thread is blocked, and if that
         * only waits for a lock of its own.
         */
        Optional<Place> findBlocked(List<StackTraceElement> frames) {
            for (int i = 1; i < frames.size(); i++) {
                String type = frames.get(i).getClassName();
                if (knownRoleOf(type) == Role.APPLICATION) {
                    return Optional.of(knownPlaceOf(frames.get(i), frames.get(i - 1)));
                }
                if (type.startsWith(LIBRARY) || frames.get(i - 1).getClassName().equals(JDK_LOCK)) {
                    break;
                }
            }
            return Optional.empty();
        }

        private Role knownRoleOf(String type) {
            Role role = roles.get(type);
            if (role == null) {
                role = roleOf(type);
                roles.put(type, role);
            }
            return role;
        }

        private Place knownPlaceOf(StackTraceElement frame, @Nullable StackTraceElement called) {
            List<StackTraceElement> key = called == null ? List.of(frame) : List.of(frame, called);
            Place place = places.get(key);
            if (place == null) {
                String method = frame.getClassName() + "." + frame.getMethodName();
                place = new Place(called == null ? "" : nameOf(called), method, lineOf(frame));
                places.put(key, place);
            }
            return place;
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
            String type = called.getClassName();
            String simple = isFuture(type) ? "Future" : type.substring(type.lastIndexOf('.') + 1);
            String name = simple + "." + called.getMethodName();
            // All that these wait for by themselves is the end of the job.
            return name.equals("Shmem.run") || name.equals("Shmem.call") ? "Shmem.close" : name;
        }

        private static String lineOf(StackTraceElement frame) {
            String file = frame.getFileName() == null ? frame.getClassName() : frame.getFileName();
            return frame.getLineNumber() > 0 ? file + ":" + frame.getLineNumber() : file;
        }
    }
}
