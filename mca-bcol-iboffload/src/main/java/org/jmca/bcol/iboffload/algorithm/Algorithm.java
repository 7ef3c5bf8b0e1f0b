package org.jmca.bcol.iboffload.algorithm;

/** A data step. It writes its rounds a part at a time, so that the plan stays short however large the data is. */
public interface Algorithm {
    /** Writes the next part, or returns false if there is none. */
    boolean planNext();

    /** Whether the next part depends on what the parts so far receive. */
    default boolean needsResults() {
        return false;
    }
}
