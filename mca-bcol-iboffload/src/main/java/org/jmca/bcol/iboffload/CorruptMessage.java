package org.jmca.bcol.iboffload;

/** A message that no member sends. Thrown in progress context, it fails the job. */
final class CorruptMessage extends IllegalStateException {
    private static final long serialVersionUID = 1;

    CorruptMessage(int source, String fault) {
        super("bcol/iboffload got a corrupt message from PE " + source + ": " + fault
                + ". Check that all PEs run the same version of JMCA.");
    }
}
