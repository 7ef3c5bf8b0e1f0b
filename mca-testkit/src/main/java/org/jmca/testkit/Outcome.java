package org.jmca.testkit;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a {@link TestJob} ended. */
public final class Outcome {
    /** The status of a job that outlasted its timeout, as from {@code mca run}. */
    public static final int TIMED_OUT = 124;

    private final int status;
    private final @Nullable Throwable failure;
    private final Map<Integer, Throwable> thrown;
    private final List<String> reports;
    private final List<String> leaks;
    private final long lookups;

    Outcome(
            int status,
            @Nullable Throwable failure,
            Map<Integer, Throwable> thrown,
            List<String> reports,
            List<String> leaks,
            long lookups) {
        this.status = status;
        this.failure = failure;
        this.thrown = Map.copyOf(thrown);
        this.reports = List.copyOf(reports);
        this.leaks = List.copyOf(leaks);
        this.lookups = lookups;
    }

    /** What {@code mca run} would exit with: the first status given to {@code exit}, 1 after an exception, or 0. */
    public int status() {
        return status;
    }

    /**
     * Why the job failed: the first exception that was not merely the news of another PE's failure, or else an {@link
     * AssertionError} for a status, a timeout, a warning or a leak.
     */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** What one PE threw, in start-up, the program or {@code close}. */
    public Optional<Throwable> thrownBy(int pe) {
        return Optional.ofNullable(thrown.get(pe));
    }

    /** The warnings and errors that a user would have seen, in order. Repeats are kept. */
    public List<String> reports() {
        return reports;
    }

    /** The first few of the threads, mappings and file descriptors that the job left behind. */
    public List<String> leaks() {
        return leaks;
    }

    /** How many values all PEs together fetched from the launcher. */
    public long lookups() {
        return lookups;
    }

    /**
     * Returns this if the job succeeded, and otherwise throws its {@link #failure} with the stack of the PE that threw
     * it. A suppressed exception names that PE and describes the job. A checked exception becomes the cause of an
     * {@link AssertionError}.
     */
    public Outcome orThrow() {
        return switch (failure) {
            case null -> this;
            case RuntimeException unchecked -> throw unchecked;
            case Error error -> throw error;
            default -> throw new AssertionError(failure.toString(), failure);
        };
    }
}
