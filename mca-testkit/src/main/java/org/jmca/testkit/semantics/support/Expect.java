package org.jmca.testkit.semantics.support;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Assertions, so that the checks run without a test framework. */
public final class Expect {
    private Expect() {}

    public interface Action {
        void run() throws Exception;
    }

    public static void that(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("expected that " + what);
        }
    }

    public static void equal(int actual, int expected, String what) {
        equal((long) actual, (long) expected, what);
    }

    public static void equal(long actual, long expected, String what) {
        if (actual != expected) {
            throw new AssertionError(what + " is " + actual + ", not " + expected);
        }
    }

    public static void equal(Object actual, Object expected, String what) {
        if (!Objects.equals(actual, expected)) {
            throw new AssertionError(what + " is " + actual + ", not " + expected);
        }
    }

    public static void equal(long[] actual, long[] expected, String what) {
        equal(actual.length, expected.length, what + ": the length");
        int at = Arrays.mismatch(actual, expected);
        if (at >= 0) {
            throw new AssertionError("%s: element %d of %d has the bits %#x, not %#x"
                    .formatted(what, at, actual.length, actual[at], expected[at]));
        }
    }

    /** Each action must throw, with a message that contains the text. */
    public static void allThrow(Class<? extends Exception> type, String text, List<Action> actions) {
        for (int i = 0; i < actions.size(); i++) {
            String what = "call " + i + " of " + actions.size();
            String message = throwing(type, what, actions.get(i));
            that(message.contains(text), what + " says '" + text + "' in: " + message);
        }
    }

    /** Returns the message. */
    public static String throwing(Class<? extends Exception> type, String what, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            if (!type.isInstance(e)) {
                throw new AssertionError(what + " threw " + e + ", not " + type.getSimpleName(), e);
            }
            return String.valueOf(e.getMessage());
        }
        throw new AssertionError(what + " threw no " + type.getSimpleName());
    }
}
