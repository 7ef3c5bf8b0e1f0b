package org.jmca.shmem;

/** A job could not start or go on, or its PEs did not agree on a call. */
public sealed class ShmemException extends RuntimeException permits PeerFailedException {
    private static final long serialVersionUID = 1;

    /** Makes one with a message for the user. */
    public ShmemException(String message) {
        super(message);
    }
}
