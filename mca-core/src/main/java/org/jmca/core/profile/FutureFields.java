package org.jmca.core.profile;

import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@link CompletableFuture}'s own fields, for want of an API. A future has a stack of completions. One of those
 * either leads to a dependent future, or is a blocker: the object on which a thread is parked.
 */
final class FutureFields {
    private final Field result = field("", "result");
    private final Field stack = field("", "stack");
    private final Field next = field("$Completion", "next");
    private final Field thread = field("$Signaller", "thread");
    private final Field stage = field("$UniCompletion", "dep");
    private final Field anyOf = field("$AnyOf", "dep");

    /** A stage of two sources has its completion on one, and on the other a pointer to that. */
    private final Field shared = field("$CoCompletion", "base");

    private final Chosen callbacks = new Chosen(field -> field.getName().equals("fn"));
    private final Chosen captures = new Chosen(field ->
            Future.class.isAssignableFrom(field.getType()) || CompletionStage.class.isAssignableFrom(field.getType()));

    private FutureFields() throws ReflectiveOperationException {}

    /** Null if the JVM keeps them closed, or the JDK has others. */
    static @Nullable FutureFields open() {
        try {
            return new FutureFields();
        } catch (InaccessibleObjectException | ReflectiveOperationException closedOrChanged) {
            return null;
        }
    }

    /** A subclass may override {@code isDone}, and some refuse it. */
    boolean isDone(Object future) {
        return read(result, future) != null;
    }

    @Nullable
    Object firstCompletion(Object future) {
        return read(stack, future);
    }

    @Nullable
    Object nextCompletion(Object completion) {
        return read(next, completion);
    }

    /** Null unless it is a blocker whose thread has yet to be released. */
    @Nullable
    Thread threadOf(Object completion) {
        return (Thread) read(thread, completion);
    }

    /**
     * Gives the future that it completes, and those that its lambda has captured, as {@code promise::complete} has.
     *
     * @param closed gets the lambda's class if that has captured any, but its module hides them
     */
    void forEachDependent(Object completion, Consumer<Object> found, Consumer<Class<?>> closed) {
        Object own = Objects.requireNonNullElse(read(shared, completion), completion);
        giveFuture(stage, own, found);
        giveFuture(anyOf, own, found);
        for (Field holder : callbacks.get(own.getClass())) {
            Object callback = read(holder, own);
            // To list the fields of a class that is no lambda could run the application's class loader.
            if (callback != null && callback.getClass().isHidden()) {
                giveCaptures(callback, found, closed);
            }
        }
    }

    private void giveCaptures(Object lambda, Consumer<Object> found, Consumer<Class<?>> closed) {
        for (Field capture : captures.get(lambda.getClass())) {
            if (capture.canAccess(lambda)) {
                giveFuture(capture, lambda, found);
            } else {
                closed.accept(lambda.getClass());
            }
        }
    }

    private static void giveFuture(Field field, Object node, Consumer<Object> found) {
        if (read(field, node) instanceof CompletableFuture<?> future) {
            found.accept(future);
        }
    }

    private static Field field(String nestedClass, String name) throws ReflectiveOperationException {
        Field field =
                Class.forName(CompletableFuture.class.getName() + nestedClass).getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** Null also if the object has no such field. */
    private static @Nullable Object read(Field field, Object node) {
        try {
            return field.getDeclaringClass().isInstance(node) ? field.get(node) : null;
        } catch (IllegalAccessException e) {
            throw new LinkageError(field + " was made accessible", e);
        }
    }

    /** Some of each class's own fields, made accessible if its module allows. */
    private static final class Chosen extends ClassValue<List<Field>> {
        private final Predicate<Field> choice;

        Chosen(Predicate<Field> choice) {
            this.choice = choice;
        }

        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = Arrays.stream(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()) && choice.test(field))
                    .toList();
            fields.forEach(Field::trySetAccessible);
            return fields;
        }
    }
}
