package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jmca.core.team.Encoded;
import org.jspecify.annotations.Nullable;

/**
 * The application's code within one collective on objects. What that code throws is kept until this member has done its
 * part of the collective, so that the others learn of it and do not wait.
 */
final class ObjectCall {
    private static final int LONGEST_REASON = 1000;

    private final int pe;
    private @Nullable Throwable thrown;

    ObjectCall(int pe) {
        this.pe = pe;
    }

    /** Runs a codec or an operator. It returns a failure if that throws, be it a checked exception or an Error. */
    Encoded attempt(Supplier<Encoded> code) {
        try {
            return code.get();
        } catch (Throwable e) {
            thrown = e;
            return Encoded.failure("the codec or operator of PE " + pe + " threw " + describe(e));
        }
    }

    /** Runs the collective. Where that reports a failure, a member whose own code threw throws that instead. */
    <R> R complete(Supplier<R> collective) {
        try {
            return collective.get();
        } catch (ShmemException reported) {
            throw thrown == null ? reported : ObjectCall.<RuntimeException>rethrow(requireNonNull(thrown));
        }
    }

    private static String describe(Throwable thrown) {
        try {
            String text = thrown.toString();
            return text.length() <= LONGEST_REASON ? text : text.substring(0, LONGEST_REASON) + "...";
        } catch (RuntimeException noMessage) {
            return thrown.getClass().getName();
        }
    }

    /** Code in other JVM languages throws checked exceptions without declaring them, and expects them back as they are. */
    @SuppressWarnings("unchecked")
    private static <X extends Throwable> RuntimeException rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }
}
