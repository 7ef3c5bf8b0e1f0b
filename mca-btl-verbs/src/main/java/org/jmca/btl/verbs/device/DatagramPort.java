package org.jmca.btl.verbs.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jspecify.annotations.Nullable;

/** A usable port's datagram queue pair, through which connections are set up. For progress context. */
public final class DatagramPort {
    /** Room for one datagram of the handshake. */
    public static final int OUTGOING_SIZE = 128;

    /**
     * Room for the routing header, which precedes each datagram that arrives, and the largest MTU. A foreign datagram
     * that did not fit could break the queue pair.
     */
    static final int INCOMING_SIZE = 64 + 4096;

    /** "JMCA". Keys with the top bit set are for privileged users. */
    public static final int QUEUE_KEY = 0x4a4d4341;

    public final Adapter adapter;
    public final Port port;

    private final QueuePair pair;
    private final SendRequest request;
    private final BufferPool outgoing;
    private final BufferPool incoming;
    private @Nullable ReceiveQueue receives;

    /** A peer's port, ready to be sent to. */
    public record Destination(PortAddress address, long handle) {}

    DatagramPort(Adapter adapter, Port port) {
        this.adapter = adapter;
        this.port = port;
        pair = QueuePair.datagram(adapter, port);
        request = new SendRequest(adapter.device, pair.handle);
        outgoing = adapter.buffers.takeDatagrams(OUTGOING_SIZE);
        incoming = adapter.buffers.takeDatagrams(INCOMING_SIZE);
    }

    public PortAddress address() {
        return port.address(pair.number);
    }

    /** Makes the queue pair ready, once the partition is known. What peers sent before is lost, and they send it again. */
    public void listen(int partitionKey) {
        if (receives == null) {
            pair.listen(partitionKey, QUEUE_KEY);
            receives = new ReceiveQueue(
                    adapter.device, CONTEXT_POST_RECV, pair.handle, incoming, WorkId.DATAGRAM_IN, port.number);
        }
    }

    public Destination resolve(PortAddress to) {
        Device device = adapter.device;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment vector = AH_ATTR.allocate(arena);
            port.route(to, vector);
            long handle = device.create(
                    "find a path to " + (to.lid() == 0 ? to.gid().ip().getHostAddress() : "LID " + to.lid()),
                    DEVICE_ATTR_MAX_AH,
                    () -> device.verbs.ibv_create_ah(device.domain, vector.address()),
                    device.verbs::ibv_destroy_ah);
            return new Destination(to, handle);
        }
    }

    /** Returns false if there is no room now. */
    public boolean send(Destination to, byte[] datagram) {
        int slot = outgoing.take();
        if (slot == BufferPool.EMPTY) {
            return false;
        }
        MemorySegment.copy(datagram, 0, outgoing.memory, JAVA_BYTE, outgoing.offset(slot), datagram.length);
        request.local(outgoing.address(slot), datagram.length, outgoing.localKey);
        request.datagram(to.handle(), to.address().datagramPair(), QUEUE_KEY);
        try {
            request.post(WorkId.of(WorkId.DATAGRAM_OUT, port.number, slot), IBV_WR_SEND, IBV_SEND_SIGNALED);
        } catch (VerbsException e) {
            outgoing.give(slot);
            throw e;
        }
        return true;
    }

    public void sent(int slot) {
        outgoing.give(slot);
    }

    public boolean allSent() {
        return outgoing.allFree();
    }

    /** Returns what has arrived in a buffer, which is posted again. */
    public byte[] received(int slot, int length) {
        byte[] datagram = incoming.memory
                .asSlice(
                        incoming.offset(slot) + GRH.size(),
                        Math.clamp(length - GRH.size(), 0, INCOMING_SIZE - GRH.size()))
                .toArray(JAVA_BYTE);
        Objects.requireNonNull(receives).post(slot);
        return datagram;
    }
}
