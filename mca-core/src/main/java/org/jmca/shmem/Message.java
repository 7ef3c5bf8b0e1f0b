package org.jmca.shmem;

/** A received message. */
public sealed interface Message permits ReceivedMessage {
    /** The PE that sent it. */
    int source();

    /** Its bytes, which belong to the receiver. */
    byte[] payload();
}
