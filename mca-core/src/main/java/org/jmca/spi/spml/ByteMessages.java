package org.jmca.spi.spml;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** {@link Transfers#send} and {@link Transfers#receive} on the pml framework, for a component to pass its calls to. */
public interface ByteMessages {
    /** See {@link Transfers#send}. */
    void send(int pe, byte[] payload);

    /** See {@link Transfers#receive}. */
    Transfers.@Nullable Delivery receive(int pe, long timeoutNanos);

    /** The service that makes them, in {@code init}. */
    interface Factory {
        /**
         * Opens a space of its own.
         *
         * @param bufferParameter the name of the parameter that sets the buffer, for errors
         * @param buffer how many bytes of one PE's messages may wait at another. One that is larger waits there alone.
         * @param deadlockTimeout how long a send waits before it looks for a cycle of waiting sends
         */
        ByteMessages open(String bufferParameter, long buffer, Duration deadlockTimeout);
    }
}
