package org.jmca.bcol.iboffload.flow;

/** A message that no member sends. Thrown in progress context, it fails the job. */
public final class CorruptMessage extends IllegalStateException {
    private static final long serialVersionUID = 1;

    public CorruptMessage(int source, String fault) {
        super("bcol/iboffload got a corrupt message from PE " + source + ": " + fault
                + ". Check that all PEs run the same version of JMCA.");
    }
}
