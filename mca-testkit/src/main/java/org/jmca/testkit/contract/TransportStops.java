package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.shmem.PeerFailedException;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Progress;
import org.jmca.testkit.contract.TransportGate.Position;

/** The programs of those {@link TransportContract} tests in which a PE's transport stops. Each is for one job of two. */
final class TransportStops {
    private static final int BURST = 8;
    private static final int FLOOD = 512;
    private static final int FLOOD_LENGTH = 32 * 1024;
    private static final int UNKNOWN = -1;

    private final Map<Transport, TransportGate> gates = new ConcurrentHashMap<>();
    private final AtomicInteger accepted = new AtomicInteger(UNKNOWN);
    private final CountDownLatch receiverReady = new CountDownLatch(1);
    private final CountDownLatch seen = new CountDownLatch(1);

    /** Puts a gate in front of a PE's transport. */
    Transport gated(Transport transport) {
        TransportGate gate = new TransportGate();
        gates.put(transport, gate);
        return gate.around(transport);
    }

    /** PE 0 sends a burst, and from then on its transport is flushed but never polled. */
    void flushAlone(Pe<Transport> pe) {
        Courier courier = connect(pe);
        if (pe.me == 0) {
            pe.await("PE 1", () -> receiverReady.getCount() == 0);
            gateOf(pe).set(Position.SHUT);
            accepted.set(offer(courier, BURST, 8));
            gateOf(pe).set(Position.FLUSH_ONLY);
            pe.service(Progress.class).runSoon();
            reopenWhenSeen(pe);
        } else {
            receiverReady.countDown();
            receiveAll(pe, courier, "messages that flush() should have sent");
        }
    }

    /** PE 0 floods PE 1, which is paused, and its transport stops for good as soon as it says that it has drained. */
    void stopWhenDrained(Pe<Transport> pe) {
        Courier courier = connect(pe);
        TransportGate gate = gateOf(pe);
        if (pe.me == 0) {
            pe.await("PE 1 to pause", () -> receiverReady.getCount() == 0);
            gate.set(Position.SHUT);
            int length = Math.min(pe.service(Network.class).endpoint(1).maxPayload(), FLOOD_LENGTH);
            int count = offer(courier, FLOOD, length);
            gate.set(Position.OPEN_UNTIL_DRAINED);
            pe.await("a poll", gate::hasAskedDrained);
            accepted.set(count);
            pe.await("drained() to become true", () -> gate.position() == Position.SHUT);
            reopenWhenSeen(pe);
        } else {
            gate.set(Position.SHUT);
            receiverReady.countDown();
            pe.await("the flood", () -> accepted.get() != UNKNOWN);
            gate.set(Position.OPEN);
            receiveAll(pe, courier, "messages that were still unsent when drained() returned true");
        }
    }

    /** PE 1 closes its components and tells nobody, so that only the transport can show PE 0 what has happened. */
    void dieUnannounced(Pe<Transport> pe) throws InterruptedException {
        connect(pe);
        if (pe.me == 0) {
            receiverReady.countDown();
            try {
                var news = expectThrows(
                        PeerFailedException.class, () -> pe.await("the transport to report PE 1's death", () -> false));
                assertEquals(news.pe(), 1, "the PE that is reported dead");
            } finally {
                seen.countDown();
            }
        } else {
            pe.await("PE 0", () -> receiverReady.getCount() == 0);
            gateOf(pe).set(Position.DEAD);
            pe.shmem.abort(new Exception("a planned death"));
            pe.shmem.close();
            // The job's launcher would report the end of this thread.
            seen.await();
        }
    }

    /** A first message each way makes the connections, which may take polls. */
    private static Courier connect(Pe<Transport> pe) {
        Courier courier = new Courier(pe);
        courier.send(pe.next(), 1, 0, 8);
        courier.expectInAll(1);
        return courier;
    }

    /** Tries that often to send a message to PE 1, and returns how many were accepted. */
    private static int offer(Courier courier, int tries, int length) {
        int sent = 0;
        MemorySegment memory = courier.memoryFor(0, sent, length);
        for (int i = 0; i < tries; i++) {
            if (courier.trySend(1, 0, sent, memory)) {
                memory = courier.memoryFor(0, ++sent, length);
            }
        }
        return sent;
    }

    private void receiveAll(Pe<Transport> pe, Courier courier, String what) {
        pe.await(what, () -> accepted.get() != UNKNOWN && courier.received() == 1 + accepted.get());
        seen.countDown();
    }

    private void reopenWhenSeen(Pe<Transport> pe) {
        pe.await("PE 1 to have all messages", () -> seen.getCount() == 0);
        gateOf(pe).set(Position.OPEN);
    }

    private TransportGate gateOf(Pe<Transport> pe) {
        return Objects.requireNonNull(gates.get(pe.module));
    }
}
