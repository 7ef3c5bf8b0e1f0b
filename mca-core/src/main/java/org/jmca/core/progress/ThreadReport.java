package org.jmca.core.progress;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jmca.core.lifecycle.CallSite;
import org.jmca.core.os.Threads;

/** Says what a PE's application threads are waiting for, and on which of the application's lines. */
public final class ThreadReport {
    /** A waiting thread is parked most of the time, but not at every instant. */
    private static final Duration SAMPLING = Duration.ofMillis(100);

    private static final Duration GLANCE = Duration.ofMillis(10);

    private ThreadReport() {}

    /** One line for each waiting thread, and one for the thread that started the stack. */
    public static String of(ProgressEngine progress, Thread starter) {
        return describe(sample(progress, SAMPLING), starter);
    }

    /** The same lines if the PE only waits, as far as one can tell: its first thread does, in JMCA or for another. */
    public static Optional<String> ifWaiting(ProgressEngine progress, Thread starter) {
        Map<Thread, String> reasons = sample(progress, GLANCE);
        boolean waitsForOthers = !starter.isAlive() || starter.getState() == Thread.State.WAITING;
        return reasons.containsKey(starter) || (waitsForOthers && !reasons.isEmpty())
                ? Optional.of(describe(reasons, starter))
                : Optional.empty();
    }

    /** The line for one thread if it waits: in JMCA, or outside it with no time limit. */
    public static Optional<String> waitOf(ProgressEngine progress, Thread thread) {
        String reason = sample(progress, GLANCE).get(thread);
        Thread.State state = thread.getState();
        if (reason == null && (state == Thread.State.WAITING || state == Thread.State.BLOCKED)) {
            reason = "something outside JMCA";
        }
        return Optional.ofNullable(reason).map(what -> describe(thread, what));
    }

    private static Map<Thread, String> sample(ProgressEngine progress, Duration time) {
        Map<Thread, String> reasons = new HashMap<>();
        Threads.waitUntil(
                () -> {
                    progress.parkedThreads().forEach((thread, what) -> reasons.put(thread, what.toString()));
                    return false;
                },
                time);
        return reasons;
    }

    private static String describe(Map<Thread, String> reasons, Thread starter) {
        if (starter.isAlive()) {
            reasons.putIfAbsent(starter, "");
        }
        return reasons.entrySet().stream()
                .filter(entry -> !entry.getKey().getName().startsWith("jmca-async"))
                .map(entry -> describe(entry.getKey(), entry.getValue()))
                .distinct()
                .sorted()
                .collect(Collectors.joining("\n"));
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
