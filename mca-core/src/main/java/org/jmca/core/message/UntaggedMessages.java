package org.jmca.core.message;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.spml.ByteMessages;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/** {@code Shmem.send} and its receives: byte arrays with one tag, in a space of their own. */
record UntaggedMessages(Communicator communicator) implements ByteMessages {

    @SuppressWarnings("ArrayRecordComponent") // The payload is handed over, and never compared.
    private record Delivered(int source, byte[] payload) implements Transfers.Delivery {}

    @Override
    public void send(int pe, byte[] payload) {
        communicator.send(pe, 0, ElementType.BYTE, LocalBuffer.of(MemorySegment.ofArray(payload), Byte.BYTES));
    }

    @Override
    public Transfers.@Nullable Delivery receive(int pe, long timeoutNanos) {
        return communicator.receiveNew(
                pe == Transfers.ANY_PE ? Messages.ANY : pe,
                0,
                ElementType.BYTE,
                timeoutNanos,
                call -> new Delivered(call.source(), (byte[]) call.array()));
    }
}
