package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.ffi.Ibverbs;
import org.jmca.spi.sbgp.PortPair;

/** A queue pair, and the steps that take it from new to ready. Its device destroys it. */
public final class QueuePair {
    /** The code for an RNR timer of 0.64 ms: how long a sender waits when the shared receive queue was empty. */
    private static final int RNR_TIMER = 12;
    /** RNR retries never run out, because a paused receiver has not failed. */
    private static final int INFINITE_RNR_RETRY = 7;

    private final Adapter adapter;
    private final Port port;
    public final long handle;
    public final int number;
    public final int maxInline;
    public final int sendDepth;
    private int state;

    /**
     * What one end of a reliable connection tells the other.
     *
     * @param firstPacket the sequence number that its packets start with
     * @param responderDepth how many reads and atomics it takes at once
     * @param atomics whether it allows atomics
     * @param targetKey the remote key of its {@link Adapter#target}
     */
    public record ConnectInfo(
            int number, int firstPacket, int responderDepth, boolean atomics, int targetKey, long targetAddress) {}

    private QueuePair(Adapter adapter, Port port, MemorySegment init, int wantedInline) {
        Device device = adapter.device;
        QP_INIT_SEND_CQ.set(init, adapter.completions.handle);
        QP_INIT_RECV_CQ.set(init, adapter.completions.handle);
        QP_INIT_MAX_SEND_SGE.set(init, 1);
        this.adapter = adapter;
        this.port = port;
        this.handle = device.create(
                "create a queue pair",
                DEVICE_ATTR_MAX_QP,
                () -> create(device, init, wantedInline),
                device.verbs::ibv_destroy_qp);
        this.number = (int) QP_NUM.at(handle);
        this.sendDepth = Math.min(adapter.sizes.queueDepth(), QP_INIT_MAX_SEND_WR.getInt(init));
        this.maxInline = Math.min(wantedInline, QP_INIT_MAX_INLINE_DATA.getInt(init));
    }

    /**
     * No query tells how much a device takes inline. A provider either writes back a lower size, or refuses the queue
     * pair, and then not always with an errno.
     */
    private static long create(Device device, MemorySegment init, int inline) {
        QP_INIT_MAX_INLINE_DATA.set(init, inline);
        long made = Ibverbs.withClearedErrno(() -> device.verbs.ibv_create_qp(device.domain, init.address()));
        return made == 0 && inline > 0 ? create(device, init, inline / 2) : made;
    }

    public static QueuePair reliable(Adapter adapter, Port port, int wantedInline) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = QP_INIT.allocate(arena);
            QP_INIT_TYPE.set(init, IBV_QPT_RC);
            QP_INIT_SRQ.set(init, adapter.receives.handle);
            QP_INIT_MAX_SEND_WR.set(init, adapter.sizes.queueDepth());
            return new QueuePair(adapter, port, init, wantedInline);
        }
    }

    public static QueuePair datagram(Adapter adapter, Port port) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment init = QP_INIT.allocate(arena);
            QP_INIT_TYPE.set(init, IBV_QPT_UD);
            QP_INIT_MAX_SEND_WR.set(init, adapter.sizes.datagrams());
            QP_INIT_MAX_RECV_WR.set(init, adapter.sizes.datagrams());
            QP_INIT_MAX_RECV_SGE.set(init, 1);
            return new QueuePair(adapter, port, init, 0);
        }
    }

    /** Makes a datagram queue pair ready. */
    public void listen(int partitionKey, int queueKey) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = QP_ATTR.allocate(arena);
            QP_ATTR_QKEY.set(attributes, queueKey);
            initialize(attributes, partitionKey, IBV_QP_QKEY);
            move(attributes, IBV_QPS_RTR, 0);
            move(attributes, IBV_QPS_RTS, IBV_QP_SQ_PSN);
        }
    }

    /** Connects a reliable queue pair to the one that a peer has announced. If it throws, it may be called again. */
    public void connect(PortPair pair, PortAddress to, ConnectInfo mine, ConnectInfo theirs, Settings settings) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attributes = QP_ATTR.allocate(arena);
            int forbidden = mine.atomics() ? 0 : IBV_ACCESS_REMOTE_ATOMIC;
            QP_ATTR_ACCESS_FLAGS.set(attributes, adapter.access() & ~forbidden);
            initialize(attributes, pair.partitionKey(), IBV_QP_ACCESS_FLAGS);

            port.route(to, QP_ATTR_AH.slice(attributes));
            QP_ATTR_PATH_MTU.set(attributes, IBV_MTU_256 + Integer.numberOfTrailingZeros(pair.mtu() / 256));
            QP_ATTR_DEST_QP_NUM.set(attributes, theirs.number());
            QP_ATTR_RQ_PSN.set(attributes, theirs.firstPacket());
            QP_ATTR_MAX_DEST_RD_ATOMIC.set(attributes, mine.responderDepth());
            QP_ATTR_MIN_RNR_TIMER.set(attributes, RNR_TIMER);
            int path = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
            move(attributes, IBV_QPS_RTR, path | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);

            int reads = Math.min(adapter.device.limits.initiatorDepth(), theirs.responderDepth());
            QP_ATTR_MAX_RD_ATOMIC.set(attributes, reads);
            QP_ATTR_SQ_PSN.set(attributes, mine.firstPacket());
            QP_ATTR_TIMEOUT.set(attributes, settings.ackTimeout());
            QP_ATTR_RETRY_CNT.set(attributes, settings.retryCount());
            QP_ATTR_RNR_RETRY.set(attributes, INFINITE_RNR_RETRY);
            int retries = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
            move(attributes, IBV_QPS_RTS, retries | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
        }
    }

    private void initialize(MemorySegment attributes, int partitionKey, int mask) {
        QP_ATTR_PKEY_INDEX.set(attributes, port.partitionIndex(partitionKey));
        QP_ATTR_PORT_NUM.set(attributes, port.number);
        move(attributes, IBV_QPS_INIT, mask | IBV_QP_PKEY_INDEX | IBV_QP_PORT);
    }

    private void move(MemorySegment attributes, int next, int mask) {
        if (state >= next) {
            return;
        }
        QP_ATTR_STATE.set(attributes, next);
        int errno = adapter.device.verbs.ibv_modify_qp(handle, attributes.address(), mask | IBV_QP_STATE);
        adapter.device.check("take a queue pair to state " + next, errno);
        state = next;
    }
}
