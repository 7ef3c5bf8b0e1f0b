package org.jmca.core.profile;

import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One walk from futures, through those that depend on them, to the threads that wait. The JDK has no API for it, so this
 * reads {@link CompletableFuture}'s own fields, if the JVM was started with {@link #OPTION}. It writes none.
 *
 * <p>A future has a stack of completions. One of those either leads to a dependent future, or is a blocker: the object on
 * which a thread is parked.
 */
public final class FutureGraph {
    /** The JVM's option for JMCA on the class path. */
    public static final String OPTION = "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED";

    private static final @Nullable Links LINKS = Links.open();

    private final Set<Object> reached = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> unread = new ArrayDeque<>();
    private final int mostSteps;
    private int steps;

    FutureGraph(int mostSteps) {
        this.mostSteps = mostSteps;
    }

    static boolean isReadable() {
        return LINKS != null;
    }

    /** Whether the blocker's thread is known to have been told to go on. It need not have woken up yet. */
    static boolean isReleased(Object blocker) {
        return LINKS != null && LINKS.thread.of(blocker) == null;
    }

    /**
     * Gives each thread that waits for a dependent of the future, with its blocker, unless this walk has given it before.
     * What other threads add or complete meanwhile may be missed.
     */
    void findWaits(CompletableFuture<?> source, BiConsumer<Thread, Object> found) {
        if (LINKS != null) {
            read(LINKS, source, (_, _) -> {}); // A wait for the call's own future is timed as any call is.
            for (Object future; (future = unread.poll()) != null; ) {
                read(LINKS, future, found);
            }
        }
    }

    /** How many futures and completions it has read. */
    int steps() {
        return steps;
    }

    /** Once a future has its result, its completions move to other stacks. */
    private void read(Links links, Object future, BiConsumer<Thread, Object> found) {
        Object completion = links.stack.of(future);
        while (steps++ < mostSteps && completion != null && links.result.of(future) == null) {
            Object dependent = links.dependentOf(completion);
            if (dependent != null && reached.add(dependent)) {
                unread.add(dependent);
            } else if (links.thread.of(completion) instanceof Thread thread) {
                found.accept(thread, completion);
            }
            completion = links.next.of(completion);
        }
    }

    private static final class Links {
        final Link result = new Link("", "result");
        final Link stack = new Link("", "stack");
        final Link next = new Link("$Completion", "next");
        final Link thread = new Link("$Signaller", "thread");

        private final Link stage = new Link("$UniCompletion", "dep");
        private final Link anyOf = new Link("$AnyOf", "dep");

        /** A stage of two sources has its completion on one, and on the other a pointer to that. */
        private final Link shared = new Link("$CoCompletion", "base");

        private Links() throws ReflectiveOperationException {}

        static @Nullable Links open() {
            try {
                return new Links();
            } catch (InaccessibleObjectException | ReflectiveOperationException closedOrChanged) {
                return null;
            }
        }

        @Nullable
        Object dependentOf(Object completion) {
            Object base = shared.of(completion);
            Object dependent = stage.of(base == null ? completion : base);
            return dependent == null ? anyOf.of(completion) : dependent;
        }
    }

    private static final class Link {
        private final Field field;

        Link(String nestedClass, String name) throws ReflectiveOperationException {
            field = Class.forName(CompletableFuture.class.getName() + nestedClass)
                    .getDeclaredField(name);
            field.setAccessible(true);
        }

        /** Null also if the object has no such field. */
        @Nullable
        Object of(Object node) {
            try {
                return field.getDeclaringClass().isInstance(node) ? field.get(node) : null;
            } catch (IllegalAccessException e) {
                throw new LinkageError(field + " was made accessible", e);
            }
        }
    }
}
