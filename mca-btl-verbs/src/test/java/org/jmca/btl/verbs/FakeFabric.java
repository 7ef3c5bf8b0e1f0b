package org.jmca.btl.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jmca.btl.verbs.ffi.Field;
import org.jmca.btl.verbs.ffi.Struct;

/**
 * The queues and wires behind {@link FakeVerbs}, for one thread. It can do what Soft-RoCE cannot: be InfiniBand, have
 * small limits and lose datagrams on demand. It notes each misuse that an adapter would punish.
 */
final class FakeFabric {
    static final Field[] DATA_PATH = {
        CONTEXT_POLL_CQ, CONTEXT_REQ_NOTIFY_CQ, CONTEXT_POST_SRQ_RECV, CONTEXT_POST_SEND, CONTEXT_POST_RECV
    };

    final Arena arena = Arena.ofAuto();
    final Map<Long, Object> objects = new HashMap<>();
    final Map<Integer, Pair> pairs = new HashMap<>();
    final Map<Integer, MemorySegment> regions = new HashMap<>();
    final List<String> misuses = new ArrayList<>();
    /** Every request that was posted to a reliable queue pair. */
    final List<Request> history = new ArrayList<>();

    /** The functions of the data path that fail. */
    final Set<Field> refused = new HashSet<>();

    BooleanSupplier losesDatagram = () -> false;
    int lastNumber;

    /** A copy of a work request. */
    @SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
    record Request(MemorySegment fields, long local, int length, byte[] inline) {
        boolean has(int flag) {
            return (SEND_WR_FLAGS.get(fields) & flag) != 0;
        }

        int opcode() {
            return SEND_WR_OPCODE.getInt(fields);
        }

        boolean isAtomic() {
            return opcode() == IBV_WR_ATOMIC_FETCH_AND_ADD || opcode() == IBV_WR_ATOMIC_CMP_AND_SWP;
        }

        MemorySegment data() {
            return has(IBV_SEND_INLINE) ? MemorySegment.ofArray(inline) : at(local, length);
        }
    }

    record Buffer(long id, long address, int length) {}

    record Completed(MemorySegment entry, Runnable polled) {}

    record Completions(int capacity, Queue<Completed> entries) {}

    record Receives(Queue<Buffer> buffers) {}

    static final class Pair {
        final Deque<Request> requests = new ArrayDeque<>();
        int number;
        MemorySegment init;
        MemorySegment attributes;
        Completions completions;
        Receives receives;
        int posted;
        int finished;
        int released;

        boolean reliable() {
            return QP_INIT_TYPE.get(init) == IBV_QPT_RC;
        }
    }

    static MemorySegment at(long address, long size) {
        return MemorySegment.ofAddress(address).reinterpret(size);
    }

    MemorySegment copy(long address, Struct struct) {
        return struct.allocate(arena).copyFrom(at(address, struct.size()));
    }

    /** The address of a function of the data path. */
    long function(Field operation) {
        try {
            var type = MethodType.methodType(int.class, Field.class, long.class, long.class, long.class);
            var target = MethodHandles.lookup().bind(this, "call", type).bindTo(operation);
            var signature = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
            return Linker.nativeLinker()
                    .upcallStub(target, signature, Arena.global())
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no data path", e);
        }
    }

    int call(Field operation, long handle, long second, long third) {
        if (refused.contains(operation)) {
            return -EINVAL;
        }
        try {
            return switch (objects.get(handle)) {
                case Completions queue -> operation.equals(CONTEXT_POLL_CQ) ? poll(queue, (int) second, third) : 0;
                case Receives queue -> postReceive(queue, second);
                case Pair pair ->
                    operation.equals(CONTEXT_POST_SEND) ? postSend(pair, second) : postReceive(pair.receives, second);
                case null, default -> throw new IllegalStateException(operation.member() + " on a destroyed object");
            };
        } catch (RuntimeException e) {
            // An exception that left an upcall would end the JVM.
            misuses.add(e.toString());
            return -EINVAL;
        }
    }

    private static int poll(Completions queue, int most, long output) {
        int count = 0;
        for (; count < most && !queue.entries().isEmpty(); count++) {
            Completed next = queue.entries().remove();
            at(output + (long) count * WC.size(), WC.size()).copyFrom(next.entry());
            next.polled().run();
        }
        return count;
    }

    private static int postReceive(Receives queue, long request) {
        long element = RECV_WR_SG_LIST.at(request);
        queue.buffers().add(new Buffer(RECV_WR_ID.at(request), SGE_ADDR.at(element), (int) SGE_LENGTH.at(element)));
        return 0;
    }

    private int postSend(Pair pair, long address) {
        MemorySegment fields = copy(address, SEND_WR);
        long element = SEND_WR_SG_LIST.get(fields);
        long local = SGE_ADDR.at(element);
        int length = SEND_WR_NUM_SGE.get(fields) == 0 ? 0 : (int) SGE_LENGTH.at(element);
        Request request = new Request(fields, local, length, at(local, length).toArray(JAVA_BYTE));
        require(QP_ATTR_STATE.get(pair.attributes) == IBV_QPS_RTS, "the queue pair is not ready");
        require(pair.posted++ - pair.released < QP_INIT_MAX_SEND_WR.get(pair.init), "the send queue is full");
        if (request.has(IBV_SEND_INLINE)) {
            require(length <= QP_INIT_MAX_INLINE_DATA.get(pair.init), "too much inline");
        } else if (length > 0) {
            registered(SGE_LKEY.at(element), local, length);
        }
        if (pair.reliable()) {
            history.add(request);
            enqueue(pair, request);
        } else {
            Pair target = pairs.get(SEND_WR_UD_QPN.getInt(fields));
            if (target != null && !losesDatagram.getAsBoolean()) {
                deliver(target, request, GRH.size());
            }
            finish(pair, request, IBV_WC_SUCCESS);
        }
        return 0;
    }

    /** Without a fence, an adapter may carry out an atomic before an earlier one that is unfinished. This one does. */
    private static void enqueue(Pair pair, Request request) {
        Request last = pair.requests.peekLast();
        if (last != null && last.isAtomic() && request.isAtomic() && !request.has(IBV_SEND_FENCE)) {
            pair.requests.removeLast();
            pair.requests.addAll(List.of(request, last));
        } else {
            pair.requests.add(request);
        }
    }

    /** Carries out what the reliable queue pairs have been given, as far as there are buffers to receive it. */
    void run() {
        for (Pair pair : pairs.values()) {
            while (!pair.requests.isEmpty()) {
                Pair target = pairs.get(QP_ATTR_DEST_QP_NUM.getInt(pair.attributes));
                if (target != null && !execute(pair, target, pair.requests.element())) {
                    break;
                }
                finish(pair, pair.requests.remove(), target == null ? IBV_WC_RETRY_EXC_ERR : IBV_WC_SUCCESS);
            }
        }
    }

    private boolean execute(Pair pair, Pair target, Request request) {
        require(QP_ATTR_DEST_QP_NUM.get(target.attributes) == pair.number, "the target is not connected");
        require(QP_ATTR_RQ_PSN.get(target.attributes) == QP_ATTR_SQ_PSN.get(pair.attributes), "out of sequence");
        MemorySegment fields = request.fields();
        switch (request.opcode()) {
            case IBV_WR_SEND_WITH_IMM -> {
                return deliver(target, request, 0);
            }
            case IBV_WR_RDMA_WRITE -> remote(request).copyFrom(request.data());
            case IBV_WR_RDMA_READ -> request.data().copyFrom(remote(request));
            default -> {
                require((QP_ATTR_ACCESS_FLAGS.get(target.attributes) & IBV_ACCESS_REMOTE_ATOMIC) != 0, "no atomics");
                MemorySegment word = registered(SEND_WR_ATOMIC_RKEY.get(fields), SEND_WR_ATOMIC_ADDR.get(fields), 8);
                long old = word.get(JAVA_LONG, 0);
                long operand = SEND_WR_COMPARE_ADD.get(fields);
                long swapped = old == operand ? SEND_WR_SWAP.get(fields) : old;
                word.set(JAVA_LONG, 0, request.opcode() == IBV_WR_ATOMIC_FETCH_AND_ADD ? old + operand : swapped);
                request.data().set(JAVA_LONG, 0, old);
            }
        }
        return true;
    }

    private MemorySegment remote(Request request) {
        MemorySegment fields = request.fields();
        return registered(SEND_WR_RDMA_RKEY.get(fields), SEND_WR_RDMA_ADDR.get(fields), request.length());
    }

    private MemorySegment registered(long key, long address, int length) {
        MemorySegment region = regions.get((int) key);
        require(region != null, "no such key");
        return region.asSlice(address - region.address(), length);
    }

    private boolean deliver(Pair target, Request request, int skip) {
        Buffer buffer = target.receives.buffers().poll();
        if (buffer != null) {
            at(buffer.address(), buffer.length()).asSlice(skip).copyFrom(request.data());
            MemorySegment entry = complete(target, buffer.id(), IBV_WC_SUCCESS, () -> {});
            WC_BYTE_LEN.set(entry, (long) skip + request.length());
            WC_IMM_DATA.set(entry, SEND_WR_IMM_DATA.get(request.fields()));
        }
        return buffer != null;
    }

    private void finish(Pair pair, Request request, int status) {
        int finished = ++pair.finished;
        if (request.has(IBV_SEND_SIGNALED) || status != IBV_WC_SUCCESS) {
            complete(pair, SEND_WR_ID.get(request.fields()), status, () -> pair.released = finished);
        }
    }

    private MemorySegment complete(Pair pair, long id, int status, Runnable polled) {
        MemorySegment entry = MemorySegment.ofArray(new long[WC.size() / Long.BYTES]);
        WC_ID.set(entry, id);
        WC_STATUS.set(entry, status);
        WC_QP_NUM.set(entry, pair.number);
        require(pair.completions.entries().size() < pair.completions.capacity(), "the completion queue is full");
        pair.completions.entries().add(new Completed(entry, polled));
        return entry;
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }
}
