package org.jmca.shmem;

@SuppressWarnings("ArrayRecordComponent") // The payload is handed over, and never compared.
record ReceivedMessage(int source, byte[] payload) implements Message {
    @Override
    public String toString() {
        return payload.length + " bytes from PE " + source;
    }
}
