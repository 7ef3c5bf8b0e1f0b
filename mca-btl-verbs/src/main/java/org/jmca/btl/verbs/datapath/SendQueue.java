package org.jmca.btl.verbs.datapath;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.BufferPool;
import org.jmca.btl.verbs.device.Buffers;
import org.jmca.btl.verbs.device.QueuePair;
import org.jmca.btl.verbs.device.SendRequest;
import org.jmca.btl.verbs.device.WorkId;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.btl.Completion;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished operations of one reliable queue pair. Each method that posts returns false, having done nothing, if
 * there is no room or the device refuses, and is called under the connection's lock; {@link #complete} needs no lock.
 *
 * <p>An operation is signalled exactly if it holds a buffer, and a completion also ends the unsignalled ones before it.
 */
public final class SendQueue {
    private final Buffers buffers;
    private final SendRequest request;
    private final int owner;
    private final Consumer<VerbsException> refused;
    private final Entry[] entries;
    private final int maxUnsignalled;
    private final MemorySegment inline;
    private final int maxInline;
    private int unsignalled;
    /** The value of {@link #posted} after the last atomic. */
    private long lastAtomic;
    /** The volatile write before each post publishes the entry to the thread that will poll its completion. */
    private volatile long posted;

    private volatile long retired;

    private static final class Entry {
        long sequence;
        int opcode;
        int slot;
        int length;
        long from;

        @Nullable
        BufferPool pool;

        @Nullable
        Completion completion;

        @Nullable
        MemorySegment destination;

        void clear() {
            if (pool != null) {
                pool.give(slot);
            }
            pool = null;
            completion = null;
            destination = null;
        }
    }

    /**
     * @param owner the connection's id on this PE
     * @param remoteOwner its id on the peer, which each send carries as immediate data
     * @param refused told if the device refuses a request; nothing may be posted after that
     */
    public SendQueue(Adapter adapter, QueuePair pair, int owner, int remoteOwner, Consumer<VerbsException> refused) {
        this.owner = owner;
        this.refused = refused;
        buffers = adapter.buffers;
        request = new SendRequest(adapter.device, pair.handle);
        request.immediate(remoteOwner);
        entries = new Entry[pair.sendDepth];
        Arrays.setAll(entries, _ -> new Entry());
        maxUnsignalled = entries.length / 4;
        maxInline = pair.maxInline;
        inline = adapter.device.arena.allocate(maxInline, Long.BYTES);
    }

    public boolean send(
            int type,
            int credits,
            int tag,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long from,
            int length) {
        int total = MessageHeader.SIZE + length;
        BufferPool pool = total <= maxInline ? null : buffers.sends;
        Entry entry = claim(pool, null);
        if (entry == null) {
            return false;
        }
        MemorySegment memory = pool == null ? inline : pool.memory;
        long at = pool == null ? 0 : pool.offset(entry.slot);
        MessageHeader.write(memory, at, type, credits, tag, a, b, c, d);
        fill(entry, payload, from, memory, at + MessageHeader.SIZE, length);
        request.local(memory.address() + at, total, buffers.sends.localKey);
        return post(entry, IBV_WR_SEND_WITH_IMM, pool == null ? IBV_SEND_INLINE : 0);
    }

    /** Whether a write of this length is better copied into the request than fetched by the adapter. */
    boolean inlines(int length) {
        return length <= maxInline;
    }

    /** Writes a copy of any memory. */
    public boolean write(
            long address, int key, MemorySegment source, long from, int length, @Nullable Completion done) {
        BufferPool pool = inlines(length) ? null : buffers.fitting(length);
        Entry entry = claim(pool, done);
        if (entry == null) {
            return false;
        }
        MemorySegment memory = pool == null ? inline : pool.memory;
        long at = pool == null ? 0 : pool.offset(entry.slot);
        fill(entry, source, from, memory, at, length);
        request.local(memory.address() + at, length, buffers.sends.localKey);
        request.remote(address, key);
        return post(entry, IBV_WR_RDMA_WRITE, pool == null ? IBV_SEND_INLINE : 0);
    }

    /** Reads into a buffer, which the completion copies to any memory, or to none. */
    boolean read(long address, int key, @Nullable MemorySegment destination, long from, int length, Completion done) {
        BufferPool pool = length <= Long.BYTES ? buffers.words : buffers.fitting(length);
        Entry entry = claim(pool, done);
        if (entry == null) {
            return false;
        }
        entry.destination = destination;
        entry.from = from;
        entry.length = length;
        request.local(pool.address(entry.slot), length, pool.localKey);
        request.remote(address, key);
        return post(entry, IBV_WR_RDMA_READ, 0);
    }

    /** Writes from, or reads into, registered memory. */
    boolean direct(int opcode, long address, int key, long local, int localKey, int length, Completion done) {
        Entry entry = claim(null, done);
        if (entry == null) {
            return false;
        }
        request.local(local, length, localKey);
        request.remote(address, key);
        return post(entry, opcode, 0);
    }

    public boolean atomic(
            int opcode, long address, int key, long compareOrAdd, long swap, @Nullable Completion fetched) {
        Entry entry = claim(null, fetched);
        if (entry == null) {
            return false;
        }
        long result = fetched == null ? buffers.sink.address(0) : buffers.words.address(entry.slot);
        request.local(result, Long.BYTES, buffers.words.localKey);
        request.atomic(address, key, compareOrAdd, swap);
        // InfiniBand orders an atomic after earlier writes, but after an earlier atomic only with a fence.
        int flags = retired < lastAtomic ? IBV_SEND_FENCE : 0;
        lastAtomic = entry.sequence + 1;
        return post(entry, opcode, flags);
    }

    /** Posts an empty write, which completes when the peer's adapter has acknowledged it and all before it. */
    public void probe(long address, int key) {
        Entry entry = claim(buffers.words, null);
        if (entry != null) {
            request.local(0, 0, 0);
            request.remote(address, key);
            post(entry, IBV_WR_RDMA_WRITE, 0);
        }
    }

    /** Whether all that was posted is known to have ended. */
    boolean idle() {
        return retired == posted;
    }

    /** Whether the last request is signalled and has not completed. */
    boolean awaitsLast() {
        return unsignalled == 0 && !idle();
    }

    /** Takes the next entry, with a buffer of that pool; without a pool, with a word if it must be signalled. */
    private @Nullable Entry claim(@Nullable BufferPool wanted, @Nullable Completion completion) {
        long sequence = posted;
        if (sequence - retired == entries.length) {
            return null;
        }
        BufferPool pool =
                wanted == null && (completion != null || unsignalled >= maxUnsignalled) ? buffers.words : wanted;
        int slot = pool == null ? 0 : pool.take();
        if (slot == BufferPool.EMPTY) {
            return null;
        }
        Entry entry = entries[indexOf(sequence)];
        entry.sequence = sequence;
        entry.pool = pool;
        entry.slot = slot;
        entry.completion = completion;
        return entry;
    }

    private static void fill(Entry entry, MemorySegment source, long from, MemorySegment to, long at, int length) {
        try {
            if (length > 0) {
                MemorySegment.copy(source, from, to, at, length);
            }
        } catch (RuntimeException unreadable) {
            entry.clear();
            throw unreadable;
        }
    }

    private boolean post(Entry entry, int opcode, int flags) {
        boolean signalled = entry.pool != null;
        long sequence = entry.sequence;
        entry.opcode = opcode;
        posted = sequence + 1;
        long id = WorkId.of(WorkId.OPERATION, owner, indexOf(sequence));
        try {
            request.post(id, opcode, signalled ? flags | IBV_SEND_SIGNALED : flags);
        } catch (VerbsException e) {
            posted = sequence;
            entry.clear();
            refused.accept(e);
            return false;
        }
        unsignalled = signalled ? 0 : unsignalled + 1;
        return true;
    }

    private int indexOf(long sequence) {
        return (int) (sequence % entries.length);
    }

    /** In progress context: ends an operation that has succeeded, and runs its completion. */
    public void complete(int index) {
        Entry entry = entry(index);
        Completion completion = entry.completion;
        long value = 0;
        try {
            BufferPool pool = entry.pool;
            if (pool != null && entry.destination != null) {
                if (completion == null || !completion.isAbandoned()) {
                    MemorySegment.copy(
                            pool.memory, pool.offset(entry.slot), entry.destination, entry.from, entry.length);
                }
            } else if (pool != null && isAtomic(entry.opcode)) {
                value = pool.memory.get(JAVA_LONG, pool.offset(entry.slot));
            }
        } finally {
            retire(entry);
        }
        if (completion != null) {
            completion.complete(value);
        }
    }

    /** In progress context: ends an operation that has failed, and says what it was. */
    public String abandon(int index) {
        Entry entry = entry(index);
        int opcode = entry.opcode;
        retire(entry);
        return switch (opcode) {
            case IBV_WR_RDMA_WRITE -> "an RDMA write";
            case IBV_WR_RDMA_READ -> "an RDMA read";
            default -> isAtomic(opcode) ? "an atomic" : "a send";
        };
    }

    private Entry entry(int index) {
        if (idle()) {
            throw new VerbsException("a completion arrived for no operation");
        }
        return entries[index];
    }

    private void retire(Entry entry) {
        entry.clear();
        retired = entry.sequence + 1;
    }

    private static boolean isAtomic(int opcode) {
        return opcode == IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
    }
}
