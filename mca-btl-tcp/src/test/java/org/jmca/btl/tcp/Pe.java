package org.jmca.btl.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.fixtures.FakePe;
import org.jmca.fixtures.Packet;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;

/** The transport of one fake PE, with shorthands for numbered messages. */
record Pe(FakePe fake, Transport transport) {
    static final String ADDRESSES = "btl.tcp.addresses";

    static List<PeerAddress> addressesOf(FakePe pe) {
        return PeerAddress.decode(pe.card.get(ADDRESSES));
    }

    List<PeerAddress> addresses() {
        return addressesOf(fake);
    }

    void advertise(List<PeerAddress> addresses) {
        fake.card.put(ADDRESSES, PeerAddress.encode(addresses));
    }

    Endpoint to(int peer) {
        return transport.endpoint(peer);
    }

    boolean trySend(int peer, long number, int length) {
        return to(peer).trySend(1, number, 0, 0, 0, MemorySegment.ofArray(new byte[length]), 0, length);
    }

    void send(int peer, long number) {
        assertThat(trySend(peer, number, 0)).isTrue();
    }

    /** The numbers of the messages so far. */
    List<Long> received() {
        return fake.received.stream().map(Packet::a).toList();
    }

    byte[] lastPayload() {
        return fake.received.getLast().bytes();
    }

    List<String> failures() {
        return fake.failures;
    }

    void close() {
        fake.close();
    }
}
