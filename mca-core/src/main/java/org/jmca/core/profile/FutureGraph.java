package org.jmca.core.profile;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One walk from async calls, through the futures that depend on them, to the threads that wait. It may miss what other
 * threads add or complete meanwhile, and finds nothing unless the JVM has opened {@code java.util.concurrent} to us.
 */
public final class FutureGraph {
    /** The JVM's option for JMCA on the class path. */
    public static final String CLASS_PATH_OPTION = "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED";

    private static final @Nullable FutureFields FIELDS = FutureFields.open();

    /** A path to a wait that is this long leaves shortcuts. */
    private static final int LONG_PATH = 12;

    private final Iterator<WatchedCall> calls;
    private final Map<Object, Object> shortcuts;
    private final Set<Object> reached = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Path> unread = new ArrayDeque<>();
    private @Nullable Path path;

    private @Nullable Class<?> hidden;

    /** The next one to read, on the future at the path's end. */
    private @Nullable Object completion;

    interface Finding {
        void accept(WatchedCall source, Thread thread, Object blocker);
    }

    /** How a future was reached from a call's own. */
    private static final class Path {
        final WatchedCall source;
        final Object future;
        final @Nullable Path before;
        final int length;

        Path(WatchedCall source, Object future, @Nullable Path before) {
            this.source = source;
            this.future = future;
            this.before = before;
            this.length = before == null ? 0 : before.length + 1;
        }
    }

    /**
     * @param shortcuts lead from futures to blockers far behind them. Walks share them, so that a short one finds the
     *     end of a long chain, such as a loop of {@code thenCompose} makes.
     */
    FutureGraph(List<WatchedCall> calls, Map<Object, Object> shortcuts) {
        this.calls = calls.iterator();
        this.shortcuts = shortcuts;
    }

    /** The JVM's option that lets a walk read the fields of that class. */
    static String optionToOpen(Class<?> type) {
        Module ours = FutureGraph.class.getModule();
        return "--add-opens=" + type.getModule().getName() + "/" + type.getPackageName() + "="
                + (ours.isNamed() ? ours.getName() : "ALL-UNNAMED");
    }

    /** A class whose fields it needed and could not read. */
    @Nullable
    Class<?> hidden() {
        return hidden;
    }

    /** Goes on for at most so many futures and completions, and returns whether the walk is over. */
    boolean walk(int steps, Finding found) {
        for (int step = 0; step < steps; step++) {
            if (!(FIELDS == null ? stepBlindly() : step(FIELDS, found))) {
                return true;
            }
        }
        return false;
    }

    /** Only finds out whether there was anything to see. */
    private boolean stepBlindly() {
        if (hidden != null || !calls.hasNext()) {
            return false;
        }
        hidden = calls.next().call.hasDependents() ? CompletableFuture.class : null;
        return true;
    }

    private boolean step(FutureFields fields, Finding found) {
        Path at = path;
        Object current = completion;
        // Once a future has its result, its completions move to other stacks.
        if (at != null && current != null && !fields.isDone(at.future)) {
            completion = fields.nextCompletion(current);
            fields.forEachDependent(current, future -> reach(at, future), lambda -> hidden = lambda);
            report(fields, at, current, found);
        } else if (!unread.isEmpty()) {
            enter(fields, unread.remove(), found);
        } else if (calls.hasNext()) {
            WatchedCall source = calls.next();
            enter(fields, new Path(source, source.call.toCompletableFuture(), null), found);
        } else {
            return false;
        }
        return true;
    }

    private void enter(FutureFields fields, Path next, Finding found) {
        path = next;
        completion = fields.firstCompletion(next.future);
        Object blocker = shortcuts.get(next.future);
        if (blocker != null && !fields.isDone(next.future)) {
            report(fields, next, blocker, found);
        }
    }

    /** A callback may hold another call's future, but cannot complete it. */
    private void reach(Path from, Object future) {
        if (!(future instanceof AsyncCall) && reached.add(future)) {
            unread.add(new Path(from.source, future, from));
        }
    }

    /** Does nothing for what is no blocker. A wait for a call's own future is timed as any call is. */
    private void report(FutureFields fields, Path at, Object blocker, Finding found) {
        Thread thread = fields.threadOf(blocker);
        if (thread != null && at.before != null) {
            found.accept(at.source, thread, blocker);
            if (at.length >= LONG_PATH) {
                addShortcuts(fields, at.before, blocker);
            }
        }
    }

    private void addShortcuts(FutureFields fields, Path from, Object blocker) {
        for (Path at = from; at.before != null; at = at.before) {
            Object known = shortcuts.get(at.future);
            if (known != null && fields.threadOf(known) != null) {
                return;
            }
            shortcuts.put(at.future, blocker);
        }
    }
}
