package org.jmca.btl.verbs.ffi;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.util.function.LongSupplier;

/**
 * The functions that libibverbs exports. Pointers are {@code long}s, to structs that {@link Abi} describes. The
 * data path is not here: it consists of pointers in each device's context, which are called directly, since JNA is slow at that.
 */
public interface Ibverbs extends Library {
    /** Loads the library, or throws a {@link LinkageError} if it or JNA cannot be loaded. */
    static Ibverbs load() {
        return Native.load("libibverbs.so.1", Ibverbs.class);
    }

    /** Some providers return NULL without setting errno, which would then be left over from an earlier call. */
    static long withClearedErrno(LongSupplier call) {
        Native.setLastError(0);
        return call.getAsLong();
    }

    long ibv_get_device_list(long count);

    void ibv_free_device_list(long list);

    String ibv_get_device_name(long device);

    long ibv_open_device(long device);

    int ibv_close_device(long context);

    int ibv_query_device(long context, long attributes);

    int ibv_query_port(long context, int port, long attributes);

    int _ibv_query_gid_ex(long context, int port, int index, long entry, int flags, long entrySize);

    int ibv_query_pkey(long context, int port, int index, long key);

    int ibv_get_async_event(long context, long event);

    void ibv_ack_async_event(long event);

    String ibv_event_type_str(int type);

    long ibv_alloc_pd(long context);

    int ibv_dealloc_pd(long domain);

    long ibv_reg_mr(long domain, long address, long length, int access);

    int ibv_dereg_mr(long region);

    long ibv_create_comp_channel(long context);

    int ibv_destroy_comp_channel(long channel);

    long ibv_create_cq(long context, int entries, long owner, long channel, int vector);

    int ibv_destroy_cq(long queue);

    int ibv_get_cq_event(long channel, long queue, long owner);

    void ibv_ack_cq_events(long queue, int count);

    String ibv_wc_status_str(int status);

    long ibv_create_srq(long domain, long attributes);

    int ibv_destroy_srq(long queue);

    long ibv_create_qp(long domain, long attributes);

    int ibv_modify_qp(long pair, long attributes, int mask);

    int ibv_destroy_qp(long pair);

    long ibv_create_ah(long domain, long attributes);

    int ibv_destroy_ah(long handle);
}
