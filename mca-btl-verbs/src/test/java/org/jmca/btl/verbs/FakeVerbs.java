package org.jmca.btl.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jmca.btl.verbs.FakeFabric.at;
import static org.jmca.btl.verbs.FakeFabric.require;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import com.sun.jna.Native;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jmca.btl.verbs.ffi.Field;
import org.jmca.btl.verbs.ffi.Ibverbs;

/** One host's libibverbs, with devices of one InfiniBand port each. Tests change its fields before they open it. */
final class FakeVerbs implements Ibverbs {
    private static final int EOPNOTSUPP = 95;
    static final long PREFIX = 0xfe80000000000000L;

    /** What queries of the device and the port return. */
    final MemorySegment device;

    final MemorySegment port;
    final List<FakeFabric.Pair> pairs = new ArrayList<>();
    final List<MemorySegment> addressHandles = new ArrayList<>();
    final List<Integer> sharedQueueSizes = new ArrayList<>();
    int devices = 1;
    int maxInline = 512;
    boolean refusesToDeregister;
    /** The errno with which completion channels are refused, or 0. */
    int channelError;
    /** Lowers the inline size in place of refusing it, as Linux's rdmavt (to 0) and hns do. */
    boolean lowersInline;
    /** Refuses too much inline data without setting errno, as bnxt_re does. */
    boolean silentAboutInline;
    /** Registers memory only with relaxed ordering, as mlx5 does on some firmware. */
    boolean relaxedOnly;
    /** What the next creations of an address handle, and the next moves to RTR, fail with. */
    final Queue<Integer> addressErrors = new ArrayDeque<>();

    final Queue<Integer> pathErrors = new ArrayDeque<>();

    /** The descriptors that announce events. Reading one fails. */
    int deviceEvents = -1;

    int completionEvents = -1;
    List<Integer> partitions = List.of(0xffff, 0, 0x0005, 0x8005);

    private final FakeFabric fabric;
    private final int lid;
    private int registrations;
    private final List<MemorySegment> memory = new ArrayList<>();
    private final List<Long> deviceHandles = new ArrayList<>();

    FakeVerbs(FakeFabric fabric, int lid) {
        this.fabric = fabric;
        this.lid = lid;
        device = DEVICE_ATTR.allocate(fabric.arena);
        for (Field ample : List.of(
                DEVICE_ATTR_MAX_QP,
                DEVICE_ATTR_MAX_MR,
                DEVICE_ATTR_MAX_QP_WR,
                DEVICE_ATTR_MAX_CQE,
                DEVICE_ATTR_MAX_SRQ,
                DEVICE_ATTR_MAX_SRQ_WR)) {
            ample.set(device, 1 << 15);
        }
        DEVICE_ATTR_MAX_MR_SIZE.set(device, -1);
        DEVICE_ATTR_MAX_QP_RD_ATOM.set(device, 128);
        DEVICE_ATTR_MAX_QP_INIT_RD_ATOM.set(device, 128);
        DEVICE_ATTR_ATOMIC_CAP.set(device, IBV_ATOMIC_NONE + 1);
        DEVICE_ATTR_PHYS_PORT_CNT.set(device, 1);
        port = PORT_ATTR.allocate(fabric.arena);
        PORT_ATTR_STATE.set(port, IBV_PORT_ACTIVE);
        PORT_ATTR_ACTIVE_MTU.set(port, IBV_MTU_256 + 4);
        PORT_ATTR_GID_TBL_LEN.set(port, 2);
        PORT_ATTR_PKEY_TBL_LEN.set(port, partitions.size());
        PORT_ATTR_MAX_MSG_SZ.set(port, 1 << 30);
        PORT_ATTR_LID.set(port, lid);
        PORT_ATTR_ACTIVE_WIDTH.set(port, 2);
        PORT_ATTR_ACTIVE_SPEED.set(port, 64);
    }

    /** Makes the ports RoCE. */
    void useEthernet() {
        PORT_ATTR_LINK_LAYER.set(port, IBV_LINK_LAYER_ETHERNET);
        PORT_ATTR_LID.set(port, 0);
    }

    private MemorySegment struct() {
        memory.add(fabric.arena.allocate(512, 8));
        return memory.getLast();
    }

    private long create(MemorySegment struct, Object object) {
        fabric.objects.put(struct.address(), object);
        return struct.address();
    }

    private int destroy(long handle) {
        require(fabric.objects.remove(handle) != null, "destroyed twice");
        return 0;
    }

    private static long refuse(int errno) {
        Native.setLastError(errno);
        return 0;
    }

    private static int answer(long output, MemorySegment value) {
        at(output, value.byteSize()).copyFrom(value);
        return 0;
    }

    @Override
    public long ibv_get_device_list(long count) {
        MemorySegment list = struct();
        for (int i = 0; i < devices; i++) {
            deviceHandles.add(struct().address());
            list.setAtIndex(JAVA_LONG, i, deviceHandles.getLast());
        }
        at(count, 4).set(JAVA_INT, 0, devices);
        return create(list, "list");
    }

    @Override
    public void ibv_free_device_list(long list) {
        destroy(list);
    }

    @Override
    public String ibv_get_device_name(long handle) {
        return "fake" + deviceHandles.indexOf(handle);
    }

    @Override
    public long ibv_open_device(long handle) {
        MemorySegment context = struct();
        for (Field operation : FakeFabric.DATA_PATH) {
            operation.set(context, fabric.function(operation));
        }
        CONTEXT_ASYNC_FD.set(context, deviceEvents);
        return create(context, "context");
    }

    @Override
    public int ibv_close_device(long context) {
        return destroy(context);
    }

    @Override
    public int ibv_query_device(long context, long attributes) {
        return answer(attributes, device);
    }

    @Override
    public int ibv_query_port(long context, int number, long attributes) {
        return answer(attributes, port);
    }

    @Override
    public int _ibv_query_gid_ex(long context, int number, int index, long entry, int flags, long entrySize) {
        boolean ethernet = PORT_ATTR_LINK_LAYER.get(port) == IBV_LINK_LAYER_ETHERNET;
        GID_ENTRY_PREFIX.setBigEndian(at(entry, entrySize), ethernet ? 0xfdL << 56 : PREFIX);
        GID_ENTRY_INTERFACE_ID.setBigEndian(at(entry, entrySize), 1000L * lid + index);
        return 0;
    }

    @Override
    public int ibv_query_pkey(long context, int number, int index, long key) {
        int value = partitions.get(index);
        at(key, 2).set(JAVA_BYTE, 0, (byte) (value >> 8));
        at(key, 2).set(JAVA_BYTE, 1, (byte) value);
        return 0;
    }

    @Override
    public int ibv_get_async_event(long context, long event) {
        Native.setLastError(EINVAL);
        return -1;
    }

    @Override
    public void ibv_ack_async_event(long event) {}

    @Override
    public String ibv_event_type_str(int type) {
        return "event " + type;
    }

    @Override
    public long ibv_alloc_pd(long context) {
        return create(struct(), "domain");
    }

    @Override
    public int ibv_dealloc_pd(long domain) {
        return destroy(domain);
    }

    @Override
    public long ibv_reg_mr(long domain, long address, long length, int access) {
        if (registrations == DEVICE_ATTR_MAX_MR.get(device)) {
            return refuse(EINVAL);
        }
        if (relaxedOnly && (access & IBV_ACCESS_RELAXED_ORDERING) == 0) {
            return refuse(EOPNOTSUPP);
        }
        registrations++;
        MemorySegment region = struct();
        int key = ++fabric.lastNumber;
        MR_LKEY.set(region, key);
        MR_RKEY.set(region, key);
        fabric.regions.put(key, at(address, length));
        return create(region, "region");
    }

    @Override
    public int ibv_dereg_mr(long region) {
        if (refusesToDeregister) {
            return EINVAL;
        }
        registrations--;
        fabric.regions.remove((int) MR_LKEY.at(region));
        return destroy(region);
    }

    @Override
    public long ibv_create_comp_channel(long context) {
        if (channelError != 0) {
            return refuse(channelError);
        }
        MemorySegment channel = struct();
        CHANNEL_FD.set(channel, completionEvents);
        return create(channel, "channel");
    }

    @Override
    public int ibv_destroy_comp_channel(long channel) {
        return destroy(channel);
    }

    @Override
    public long ibv_create_cq(long context, int entries, long owner, long channel, int vector) {
        require(entries <= DEVICE_ATTR_MAX_CQE.get(device), "more than max_cqe");
        return create(struct(), new FakeFabric.Completions(entries, new ArrayDeque<>()));
    }

    @Override
    public int ibv_destroy_cq(long queue) {
        return destroy(queue);
    }

    @Override
    public int ibv_get_cq_event(long channel, long queue, long owner) {
        Native.setLastError(EINVAL);
        return -1;
    }

    @Override
    public void ibv_ack_cq_events(long queue, int count) {}

    @Override
    public String ibv_wc_status_str(int status) {
        return "the library's words";
    }

    @Override
    public long ibv_create_srq(long domain, long attributes) {
        require(SRQ_INIT_MAX_WR.at(attributes) <= DEVICE_ATTR_MAX_SRQ_WR.get(device), "more than max_srq_wr");
        sharedQueueSizes.add((int) SRQ_INIT_MAX_WR.at(attributes));
        return create(struct(), new FakeFabric.Receives(new ArrayDeque<>()));
    }

    @Override
    public int ibv_destroy_srq(long queue) {
        return destroy(queue);
    }

    @Override
    public long ibv_create_qp(long domain, long attributes) {
        require(QP_INIT_MAX_SEND_WR.at(attributes) <= DEVICE_ATTR_MAX_QP_WR.get(device), "more than max_qp_wr");
        if (pairs.size() == DEVICE_ATTR_MAX_QP.get(device)) {
            return refuse(EINVAL);
        }
        if (QP_INIT_MAX_INLINE_DATA.at(attributes) > maxInline) {
            if (!lowersInline) {
                return silentAboutInline ? 0 : refuse(EINVAL);
            }
            QP_INIT_MAX_INLINE_DATA.set(at(attributes, QP_INIT.size()), maxInline);
        }
        FakeFabric.Pair pair = new FakeFabric.Pair();
        pair.number = ++fabric.lastNumber;
        pair.init = fabric.copy(attributes, QP_INIT);
        pair.attributes = QP_ATTR.allocate(fabric.arena);
        pair.completions = (FakeFabric.Completions) fabric.objects.get(QP_INIT_SEND_CQ.get(pair.init));
        pair.receives = (FakeFabric.Receives)
                fabric.objects.getOrDefault(QP_INIT_SRQ.get(pair.init), new FakeFabric.Receives(new ArrayDeque<>()));
        fabric.pairs.put(pair.number, pair);
        pairs.add(pair);
        MemorySegment handle = struct();
        QP_NUM.set(handle, pair.number);
        return create(handle, pair);
    }

    @Override
    public int ibv_modify_qp(long handle, long attributes, int mask) {
        boolean resolves = (mask & IBV_QP_AV) != 0;
        if (resolves && !pathErrors.isEmpty()) {
            return pathErrors.remove();
        }

        ((FakeFabric.Pair) fabric.objects.get(handle)).attributes = fabric.copy(attributes, QP_ATTR);
        return 0;
    }

    @Override
    public int ibv_destroy_qp(long handle) {
        fabric.pairs.remove((int) QP_NUM.at(handle));
        return destroy(handle);
    }

    @Override
    public long ibv_create_ah(long domain, long attributes) {
        if (!addressErrors.isEmpty()) {
            return refuse(addressErrors.remove());
        }
        addressHandles.add(fabric.copy(attributes, AH_ATTR));
        return create(struct(), "address");
    }

    @Override
    public int ibv_destroy_ah(long handle) {
        return destroy(handle);
    }
}
