package org.jmca.component;

/** A component's log, filtered by its {@code verbose} parameter. Any thread may use it. */
public interface Log {
    /** The verbosity of decisions made at start-up and on first use of a peer. */
    int INFO = 40;

    /** The verbosity of single operations and packets. */
    int TRACE = 60;

    /** Whether messages of that verbosity are wanted. Ask before building one on a hot path. */
    boolean enabled(int verbosity);

    /** Writes one line, if its verbosity is wanted. */
    void log(int verbosity, String message);

    /** Tells the user whatever the verbosity. A text that several PEs give at start-up appears once per job. */
    void warn(String message);
}
