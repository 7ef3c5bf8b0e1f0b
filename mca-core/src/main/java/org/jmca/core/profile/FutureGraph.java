package org.jmca.core.profile;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One walk from async calls, through the futures that depend on them, to the threads that wait. It gives each wait once,
 * and may miss what other threads add or complete meanwhile. It finds nothing unless the JVM has our {@link #option}.
 */
public final class FutureGraph {
    private static final String OPEN_TO = "--add-opens=java.base/java.util.concurrent=";

    /** The JVM's option for JMCA on the class path. */
    public static final String CLASS_PATH_OPTION = OPEN_TO + "ALL-UNNAMED";

    private static final @Nullable FutureFields FIELDS = FutureFields.open();

    private final Iterator<WatchedCall> calls;
    private final Set<Object> reached = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> unread = new ArrayDeque<>();
    private @Nullable Position position;

    interface Finding {
        void accept(WatchedCall source, Thread thread, Object blocker);
    }

    /** The next completion to read, on a future that is the source's own or depends on that. */
    private record Position(
            WatchedCall source, Object future, @Nullable Object completion) {}

    FutureGraph(List<WatchedCall> calls) {
        this.calls = calls.iterator();
    }

    static boolean isReadable() {
        return FIELDS != null;
    }

    static String option() {
        Module ours = FutureGraph.class.getModule();
        return ours.isNamed() ? OPEN_TO + ours.getName() : CLASS_PATH_OPTION;
    }

    /** Goes on for at most so many futures and completions, and returns whether the walk is over. */
    boolean walk(int steps, Finding found) {
        if (FIELDS == null) {
            return true;
        }
        for (int step = 0; step < steps; step++) {
            position = after(FIELDS, position, found);
            if (position == null) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Position after(FutureFields fields, @Nullable Position at, Finding found) {
        // Once a future has its result, its completions move to other stacks.
        if (at != null && at.completion != null && !fields.isDone(at.future)) {
            visit(fields, at, at.completion, found);
            return new Position(at.source, at.future, fields.nextCompletion(at.completion));
        }
        if (at != null && !unread.isEmpty()) {
            return start(fields, at.source, unread.remove());
        }
        if (!calls.hasNext()) {
            return null;
        }
        WatchedCall source = calls.next();
        return start(fields, source, source.call.toCompletableFuture());
    }

    private static Position start(FutureFields fields, WatchedCall source, Object future) {
        return new Position(source, future, fields.firstCompletion(future));
    }

    private void visit(FutureFields fields, Position at, Object completion, Finding found) {
        Thread thread = fields.threadOf(completion);
        if (thread == null) {
            fields.forEachDependent(completion, this::reach);
        } else if (!(at.future instanceof AsyncCall)) { // A wait for a call's own future is timed as any call is.
            found.accept(at.source, thread, completion);
        }
    }

    /** A callback may hold another call's future, but cannot complete it. */
    private void reach(Object future) {
        if (!(future instanceof AsyncCall) && reached.add(future)) {
            unread.add(future);
        }
    }
}
