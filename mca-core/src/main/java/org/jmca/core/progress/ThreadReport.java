package org.jmca.core.progress;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jmca.core.lifecycle.CallSite;
import org.jmca.core.os.Threads;

/** Says what a PE's application threads are waiting for, and on which of the application's lines. */
public final class ThreadReport {
    /** A waiting thread is parked most of the time, but not at every instant. */
    private static final Duration SAMPLING = Duration.ofMillis(100);

    private static final Duration GLANCE = Duration.ofMillis(10);

    private static final int LOOKS = 10;

    private record Wait(String reason, String line) {}

    private ThreadReport() {}

    /** One line for each waiting thread, and one for the thread that started the stack. */
    public static String of(ProgressEngine progress, Thread starter) {
        return join(sample(progress::parkedThreads, SAMPLING), starter);
    }

    /** The same lines if the PE only waits, as far as one can tell: its first thread does, in JMCA or for another. */
    public static Optional<String> ifWaiting(ProgressEngine progress, Thread starter) {
        Map<Thread, String> lines = sample(progress::parkedThreads, GLANCE);
        boolean waitsForOthers = !starter.isAlive() || starter.getState() == Thread.State.WAITING;
        return lines.containsKey(starter) || (waitsForOthers && !lines.isEmpty())
                ? Optional.of(join(lines, starter))
                : Optional.empty();
    }

    /** The line for one thread if it waits: in JMCA, or outside it with no time limit. */
    public static Optional<String> waitOf(ProgressEngine progress, Thread thread) {
        Supplier<Map<Thread, Object>> itsWait = () -> {
            Object what = progress.parkedThreads().get(thread);
            return what == null ? Map.of() : Map.of(thread, what);
        };
        String line = sample(itsWait, GLANCE).get(thread);
        String outside = waitOutside(thread);
        if (line == null && !outside.isEmpty()) {
            line = describe(thread, outside);
        }
        return Optional.ofNullable(line);
    }

    /** A thread gets a line only if it waits for the same thing before and after its stack is read. */
    static Map<Thread, String> sample(Supplier<Map<Thread, Object>> parked, Duration time) {
        Map<Thread, Wait> waits = new HashMap<>();
        for (int look = 0; look < LOOKS; look++) {
            Map<Thread, Wait> unconfirmed = new HashMap<>();
            parked.get().forEach((thread, what) -> {
                String reason = what.toString();
                Wait known = waits.get(thread);
                if (known == null || !known.reason().equals(reason)) {
                    unconfirmed.put(thread, new Wait(reason, describe(thread, reason)));
                }
            });
            parked.get().forEach((thread, what) -> {
                Wait wait = unconfirmed.get(thread);
                if (wait != null && wait.reason().equals(what.toString())) {
                    waits.put(thread, wait);
                }
            });
            Threads.park(time.toNanos() / LOOKS);
        }
        Map<Thread, String> lines = new HashMap<>();
        waits.forEach((thread, wait) -> lines.put(thread, wait.line()));
        return lines;
    }

    private static String join(Map<Thread, String> lines, Thread starter) {
        if (starter.isAlive()) {
            // Inside a call, a thread may as well wait for a lock of JMCA's own.
            boolean inCall = !CallSite.of(starter.getStackTrace()).call().isEmpty();
            lines.computeIfAbsent(starter, _ -> describe(starter, inCall ? "" : waitOutside(starter)));
        }
        return lines.entrySet().stream()
                .filter(entry -> !drivesAsyncCalls(entry.getKey()))
                .map(Map.Entry::getValue)
                .distinct()
                .sorted()
                .collect(Collectors.joining("\n"));
    }

    /** Whether it is one of our threads, and in no callback of the application's. */
    private static boolean drivesAsyncCalls(Thread thread) {
        return thread.getName().startsWith("jmca-async")
                && CallSite.of(thread.getStackTrace()).frames().isEmpty();
    }

    /** Empty if the thread runs or sleeps. */
    private static String waitOutside(Thread thread) {
        if (Threads.futureBlockerOf(thread) != null) {
            return "a future";
        }
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.BLOCKED ? "something outside JMCA" : "";
    }

    private static String describe(Thread thread, String reason) {
        CallSite site = CallSite.of(thread.getStackTrace());
        String call = site.call();
        String place = site.frames().isEmpty() ? "" : ", at " + site.frames().getFirst();
        if (call.isEmpty()) {
            return (reason.isEmpty() ? "running outside JMCA" : "waiting for " + reason) + place;
        }
        return "in " + call + (reason.isEmpty() ? "" : ", waiting for " + reason) + place;
    }
}
