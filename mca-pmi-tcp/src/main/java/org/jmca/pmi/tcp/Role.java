package org.jmca.pmi.tcp;

/** A PE's part in start-up: the {@link Coordinator} on PE 0, and a {@link Member} elsewhere. For the loop's thread. */
interface Role {
    /** Passes a message of this PE's to the coordinator. */
    void send(Message message);

    /** Notes that start-up is over. From now on only the end of a peer's process counts as its failure. */
    void running();
}
