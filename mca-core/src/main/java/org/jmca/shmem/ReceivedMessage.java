package org.jmca.shmem;

import org.jmca.spi.spml.Transfers;

final class ReceivedMessage implements Message {
    private final int source;
    private final byte[] payload;

    ReceivedMessage(Transfers.Delivery delivery) {
        this.source = delivery.source();
        this.payload = delivery.payload();
    }

    @Override
    public int source() {
        return source;
    }

    @Override
    public byte[] payload() {
        return payload;
    }

    @Override
    public String toString() {
        return payload.length + " bytes from PE " + source;
    }
}
