package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import com.sun.jna.Native;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jmca.btl.verbs.ffi.Field;
import org.jmca.btl.verbs.ffi.Ibverbs;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/** An open device and its protection domain. It owns all that is made on it, and destroys that in reverse order. */
public final class Device implements AutoCloseable {
    /** Roughly what a driver locks for a queue. */
    private static final long QUEUE_BYTES = 256 << 10;

    public final Ibverbs verbs;
    public final String name;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    /** Native memory that lives as long as the device is open. */
    public final Arena arena = Arena.ofShared();

    public final long context;
    final long domain;
    private final MemorySegment attributes = DEVICE_ATTR.allocate(arena);
    public final Limits limits;
    private boolean hasRegistered;

    /** Registered memory. */
    public record Region(long handle, long address, long size, int localKey, int remoteKey) {}

    Device(Ibverbs verbs, long device) {
        this.verbs = verbs;
        this.name = verbs.ibv_get_device_name(device);
        undo.push(arena::close);
        try {
            if (DEVICE_TRANSPORT.at(device) != IBV_TRANSPORT_IB) {
                throw new VerbsException(name + " is neither InfiniBand nor RoCE");
            }
            context = create("open a context", null, () -> verbs.ibv_open_device(device), verbs::ibv_close_device);
            check("query the limits", verbs.ibv_query_device(context, attributes.address()));
            limits = Limits.of(attributes);
            domain = create(
                    "allocate a protection domain",
                    DEVICE_ATTR_MAX_PD,
                    () -> verbs.ibv_alloc_pd(context),
                    verbs::ibv_dealloc_pd);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Creates an object, which {@link #close} destroys.
     *
     * @param limit the device attribute that says how many there can be, if there is one
     */
    long create(String action, @Nullable Field limit, LongSupplier call, LongConsumer destroy) {
        long made = Ibverbs.withClearedErrno(call);
        if (made == 0) {
            throw refusal(action, Native.getLastError(), QUEUE_BYTES, limit);
        }
        onClose(() -> destroy.accept(made));
        return made;
    }

    void onClose(Runnable action) {
        undo.push(action);
    }

    /** Throws unless the result of a call is 0. Providers return an errno of either sign, or -1 with no reason. */
    void check(String action, long errno) {
        if (errno != 0) {
            throw VerbsException.of(cannot(action), errno == -1 ? 0 : (int) Math.abs(errno));
        }
    }

    /** Like {@link #check}, for the last call if it returns -1 and leaves the cause in errno. */
    public void checkErrno(String action, int result) {
        if (result != 0) {
            throw VerbsException.of(cannot(action), Native.getLastError());
        }
    }

    /** Registers memory, which the caller deregisters. */
    Region register(String what, MemorySegment memory, int access) {
        long size = memory.byteSize();
        String action = "register " + Math.ceilDiv(size, 1024) + " KiB of " + what;
        if (size > limits.regionSize()) {
            throw new VerbsException(cannot(action) + "it takes at most " + limits.regionSize() + " bytes at once");
        }
        long handle = Ibverbs.withClearedErrno(() -> verbs.ibv_reg_mr(domain, memory.address(), size, access));
        if (handle == 0) {
            VerbsException refused = refusal(action, Native.getLastError(), size, DEVICE_ATTR_MAX_MR);
            if (!hasRegistered) {
                requireStrictOrdering(memory, access);
            }
            throw refused;
        }
        hasRegistered = true;
        return new Region(handle, memory.address(), size, (int) MR_LKEY.at(handle), (int) MR_RKEY.at(handle));
    }

    /** No query tells whether the firmware refuses strict ordering, but then the same registration works relaxed. */
    private void requireStrictOrdering(MemorySegment memory, int access) {
        long relaxed =
                verbs.ibv_reg_mr(domain, memory.address(), memory.byteSize(), access | IBV_ACCESS_RELAXED_ORDERING);
        if (relaxed != 0) {
            verbs.ibv_dereg_mr(relaxed);
            throw VerbsException.limit(
                    "the firmware of " + name
                            + " allows only relaxed ordering, under which a put could overtake an earlier one. Configure it for strict ordering, or do without RDMA: --mca btl ^verbs");
        }
    }

    /** Registers memory until the device closes. */
    Region pin(String what, MemorySegment memory, int access) {
        Region region = register(what, memory, access);
        onClose(() -> discard(region));
        return region;
    }

    /** Throws if the device refuses, and tries again when it closes. */
    void deregister(String what, Region region) {
        int errno = verbs.ibv_dereg_mr(region.handle());
        if (errno != 0) {
            onClose(() -> discard(region));
        }
        check("deregister " + what, errno);
    }

    /** Deregisters while closing. If that fails, the kernel does it when the context goes. */
    void discard(Region region) {
        verbs.ibv_dereg_mr(region.handle());
    }

    private VerbsException refusal(String action, int errno, long bytesToLock, @Nullable Field limit) {
        String deviceLimit = limit == null ? null : limit.member() + " is " + limit.get(attributes);
        return VerbsException.refusal(cannot(action), errno, bytesToLock, deviceLimit);
    }

    private String cannot(String action) {
        return "cannot " + action + " on " + name + ": ";
    }

    /** One of the data path's functions. */
    public NativeFunction function(Field operation) {
        return NativeFunction.ofInt(operation.at(context));
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }
}
