package org.jmca.spi.btl;

/** Told, once and in progress context, that an operation has ended. After the job has failed it may never be. */
@FunctionalInterface
public interface Completion {
    /** Receives what an atomic found in memory, or 0 for other operations. */
    void complete(long value);

    /**
     * For a {@linkplain Endpoint#tryLend loan}: whether the lender would rather wait for a round trip to the peer than
     * have its payload copied. It is only a hint. No transport of JMCA's own consults it, and none of JMCA's lenders
     * returns true.
     */
    default boolean isPatient() {
        return false;
    }

    /**
     * In progress context: whether the job has stopped, so that the operation's caller may have left. A transport must
     * then copy nothing more into the destination.
     */
    default boolean isAbandoned() {
        return false;
    }
}
