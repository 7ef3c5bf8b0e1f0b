package org.jmca.pmi.pmix;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import org.jspecify.annotations.Nullable;

/** The client calls of {@code pmix.h} that start-up needs. A {@code size_t} is a {@code long}. */
interface Libpmix extends Library {
    /** Loads the library, or throws a {@link LinkageError} if it or JNA cannot be loaded. */
    static Libpmix load(String name) {
        return Native.load(name, Libpmix.class);
    }

    int PMIx_Init(Pointer proc, @Nullable Pointer info, long infoCount);

    int PMIx_Finalize(@Nullable Pointer info, long infoCount);

    int PMIx_Abort(int status, String message, @Nullable Pointer procs, long procCount);

    int PMIx_Put(byte scope, String key, Pointer value);

    int PMIx_Commit();

    int PMIx_Fence(@Nullable Pointer procs, long procCount, Pointer info, long infoCount);

    int PMIx_Get(Pointer proc, String key, @Nullable Pointer info, long infoCount, PointerByReference value);

    /** It returns a status only since PMIx 4, so the result must be taken from {@code registered}. */
    void PMIx_Register_event_handler(
            Pointer codes,
            long codeCount,
            @Nullable Pointer info,
            long infoCount,
            EventHandler handler,
            Registered registered,
            @Nullable Pointer data);

    String PMIx_Error_string(int status);

    /** {@code pmix_notification_fn_t}. It must call {@code done}, if there is one. */
    interface EventHandler extends Callback {
        void invoke(
                long registration,
                int status,
                Pointer source,
                Pointer info,
                long infoCount,
                Pointer results,
                long resultCount,
                @Nullable Pointer done,
                Pointer doneData);
    }

    /** {@code pmix_hdlr_reg_cbfunc_t}. */
    interface Registered extends Callback {
        void invoke(int status, long registration, @Nullable Pointer data);
    }
}
