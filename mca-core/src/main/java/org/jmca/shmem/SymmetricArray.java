package org.jmca.shmem;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.core.heap.Allocation;
import org.jmca.core.runtime.Stack;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * An array of which every PE has a copy that all others can access. As a {@link Span} it is this PE's copy. It starts
 * zeroed, and no put, get or atomic shows an element in part.
 *
 * @param <A> the array type of the elements, such as {@code long[]}
 */
public abstract sealed class SymmetricArray<A> extends Span<A>
        permits LongArray, IntArray, DoubleArray, FloatArray, ShortArray, ByteArray {
    /** The JDK makes no buffer of quite 2 GiB. */
    private static final long LONGEST_VIEW_BYTES = (1L << 31) - 16;

    final Stack stack;
    final Allocation allocation;
    private final Connector<A> connector;

    /** Written under its own monitor, and read without: a {@code Remote} is safe to see through a race. */
    private final @Nullable Remote<A>[] remotes;

    /** The same for each open context that has been used with this array. That monitor guards these too. */
    private final Map<ShmemContext, @Nullable Remote<A>[]> contextRemotes = new ConcurrentHashMap<>();

    /** Made on first use. Threads may race to do so, since any one serves. */
    private @Nullable GlobalArray<A> global;

    /** The length, or 0 once the array is dead, so that one comparison guards an access against both mistakes. */
    private long limit;

    /** The same for the elements that {@link #firstBytes} covers. */
    private int viewLimit;

    /** The constructor of the {@code Remote}s of this type. */
    interface Connector<A> {
        Remote<A> connect(SymmetricArray<A> array, int pe, @Nullable ShmemContext context);
    }

    SymmetricArray(Stack stack, CallKind kind, ElementType type, long length, Connector<A> connector) {
        Allocation allocation = stack.allocator().allocate(kind, type, length);
        super(type, allocation.local());
        this.stack = stack;
        this.allocation = allocation;
        this.connector = connector;
        this.remotes = newTable(stack);
        this.limit = length;
        this.viewLimit = (int) Math.min(length, LONGEST_VIEW_BYTES / type.width());
        allocation.onDeath(this::retire);
    }

    /** One PE's copy, which may be this PE's own. */
    public abstract Remote<A> on(int pe);

    /** One PE's copy, through which all operations belong to that context. */
    public abstract Remote<A> on(int pe, ShmemContext context);

    /** All PEs' copies as one array, for reading and updating many scattered elements at once. */
    public final GlobalArray<A> global() {
        allocation.checkAlive();
        GlobalArray<A> known = global;
        if (known == null) {
            known = new GlobalArray<>(this);
            global = known;
        }
        return known;
    }

    /**
     * Completes this PE's operations and frees the array. Every PE must call it, in the same order of collectives. It
     * waits for the calls and collectives that are using the array, on any thread and team; later ones throw {@link
     * IllegalStateException}.
     */
    public final void free() {
        stack.job().guarded(() -> {
            stack.allocator().free(allocation);
            return this;
        });
    }

    /** The length and type, and the array's number among the job's allocations. */
    @Override
    public final String toString() {
        return "allocation number " + allocation.number() + " (" + super.toString() + ")";
    }

    final Remote<A> remote(int pe) {
        Remote<A> known = pe >= 0 && pe < remotes.length ? remotes[pe] : null;
        return known != null ? known : firstRemote(pe, null);
    }

    final Remote<A> remote(int pe, ShmemContext context) {
        @Nullable Remote<A>[] table = contextRemotes.get(Objects.requireNonNull(context, "the context is null"));
        Remote<A> known = table != null && pe >= 0 && pe < table.length ? table[pe] : null;
        if (known != null) {
            return known;
        }
        if (context.stack != stack) {
            throw new IllegalArgumentException("the context belongs to another Shmem");
        }
        return context.whileOpen(() -> firstRemote(pe, context));
    }

    /** Drops the {@code Remote}s of a context that has closed. */
    final void forget(ShmemContext context) {
        synchronized (remotes) {
            @Nullable Remote<A>[] table = contextRemotes.remove(context);
            if (table != null) {
                retireAll(table);
            }
        }
    }

    final long offsetOf(long index, int width) {
        if (Long.compareUnsigned(index, limit) >= 0) {
            checkIndex(index);
        }
        return index * width;
    }

    /**
     * The start of this PE's copy as a buffer, which dies with the array. The JIT lifts a buffer's checks out of a loop
     * over an {@code int} and vectorizes it, as it does not for a segment.
     */
    final ByteBuffer firstBytes() {
        return memory.asSlice(0, Math.min(memory.byteSize(), LONGEST_VIEW_BYTES))
                .asByteBuffer()
                .order(ByteOrder.nativeOrder());
    }

    final boolean isInView(int index) {
        return index >= 0 && index < viewLimit;
    }

    private void checkIndex(long index) {
        allocation.checkAlive();
        Objects.checkIndex(index, length);
    }

    private Remote<A> firstRemote(int pe, @Nullable ShmemContext context) {
        allocation.checkAlive();
        Shmem.checkPe(pe, remotes.length);
        Remote<A> made = stack.job().reaching(() -> connector.connect(this, pe, context));
        synchronized (remotes) {
            allocation.checkAlive();
            @Nullable Remote<A>[] table = remotes;
            if (context != null) {
                context.arrays.add(this);
                table = contextRemotes.computeIfAbsent(context, _ -> newTable(stack));
            }
            Remote<A> first = Objects.requireNonNullElse(table[pe], made);
            table[pe] = first;
            return first;
        }
    }

    private void retire() {
        limit = 0;
        viewLimit = 0;
        synchronized (remotes) {
            retireAll(remotes);
            for (ShmemContext context : contextRemotes.keySet()) {
                context.arrays.remove(this);
                forget(context);
            }
        }
    }

    private static void retireAll(@Nullable Remote<?>[] table) {
        for (int pe = 0; pe < table.length; pe++) {
            Remote<?> remote = table[pe];
            if (remote != null) {
                remote.retire();
                table[pe] = null;
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static <A> @Nullable Remote<A>[] newTable(Stack stack) {
        return new Remote[stack.job().nPes()];
    }
}
