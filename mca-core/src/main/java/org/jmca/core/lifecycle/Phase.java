package org.jmca.core.lifecycle;

/** The states of a PE. {@link Lifecycle} has the transitions. */
enum Phase {
    /** The layers are being composed, and no message moves yet. */
    STARTING,
    RUNNING,
    /** This PE's work is complete, and it waits for the others to close. Only the closing thread may still wait. */
    CLOSING,
    /** Every PE's work is complete, so a later failure no longer matters. */
    PARTING,
    /** Everything is released, after all PEs closed together. */
    CLOSED,
    /** Everything is released, after the job ended early. */
    ABANDONED;

    boolean isReleased() {
        return this == CLOSED || this == ABANDONED;
    }

    boolean isJobComplete() {
        return this == PARTING || this == CLOSED;
    }
}
