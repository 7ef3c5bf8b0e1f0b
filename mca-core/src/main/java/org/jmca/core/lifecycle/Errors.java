package org.jmca.core.lifecycle;

/** Makes the API's exceptions, which the layers below the API cannot name without a package cycle. */
public interface Errors {
    /** A {@code ShmemException}. */
    RuntimeException error(String message);

    /** A {@code PeerFailedException}. */
    RuntimeException peerFailed(int pe, String message);

    /** Whether it is a {@code ShmemException}. */
    boolean isOurs(Throwable thrown);
}
