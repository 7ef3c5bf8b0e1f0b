package org.jmca.shmem;

/** How {@link Remote#putSignal} changes the signal. */
public enum Signal {
    /** Stores the value. */
    SET,
    /** Adds the value. */
    ADD
}
