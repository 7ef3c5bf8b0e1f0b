package org.jmca.core.profile;

/** What the profiler asks of an async call's future. */
public interface AsyncCall {
    Activity activity();

    /** Whether any other future or callback waits for this one. */
    boolean hasDependents();

    /** Tells a wait whom this call is with and, once it has ended, what it has received. */
    void describe(Call wait);
}
