package org.jmca.pmi.pmix;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** This process as a client of the launcher's PMIx server. */
final class PmixLauncher implements Launcher {
    private static final String KEY_PREFIX = "jmca.";
    private static final int REGISTRATION_SECONDS = 60;
    private static final int[] SERVER_LOST = {
        Abi.PMIX_ERR_LOST_CONNECTION, Abi.PMIX_ERR_LOST_CONNECTION_TO_SERVER, Abi.PMIX_ERR_UNREACH
    };

    private final Libpmix library;
    private final String namespace;
    private final int myPe;
    private final int nPes;
    private final boolean singleMachine;
    private final CompletableFuture<Integer> registration = new CompletableFuture<>();
    // libpmix uses these three after the call that takes them has returned, and JNA frees what is unreachable.
    private final Memory lostCodes = zeroed(Integer.BYTES * SERVER_LOST.length);
    private final Libpmix.Registered onRegistered = (status, _, _) -> registration.complete(status);
    private final Libpmix.EventHandler onServerLost = (_, _, _, _, _, _, _, done, data) -> serverLost(done, data);
    private volatile boolean aborted;
    private volatile boolean finished;

    PmixLauncher(Libpmix library) {
        this.library = library;
        try (Memory self = zeroed(Abi.PROC_SIZE)) {
            check(library.PMIx_Init(self, null, 0), "reach the launcher");
            namespace = self.getString(Abi.PROC_NSPACE);
            myPe = self.getInt(Abi.PROC_RANK);
        }
        nPes = jobNumber(Abi.PMIX_JOB_SIZE);
        singleMachine = jobNumber(Abi.PMIX_LOCAL_SIZE) == nPes;
        watchServer();
    }

    private void watchServer() {
        lostCodes.write(0, SERVER_LOST, 0, SERVER_LOST.length);
        library.PMIx_Register_event_handler(lostCodes, SERVER_LOST.length, null, 0, onServerLost, onRegistered, null);
        // Unlike get, join is not ended by an interrupt.
        int status = registration
                .completeOnTimeout(Abi.PMIX_ERR_TIMEOUT, REGISTRATION_SECONDS, TimeUnit.SECONDS)
                .join();
        check(status, "watch the launcher");
    }

    @Override
    public int myPe() {
        return myPe;
    }

    @Override
    public int nPes() {
        return nPes;
    }

    @Override
    public boolean singleMachine() {
        return singleMachine;
    }

    @Override
    public void put(String key, String value) {
        try (Memory text = zeroed(value.length() + 1);
                Memory holder = zeroed(Abi.VALUE_SIZE)) {
            text.setString(0, value, "US-ASCII");
            holder.setShort(Abi.VALUE_TYPE, Abi.PMIX_STRING);
            holder.setPointer(Abi.VALUE_DATA, text);
            check(library.PMIx_Put(Abi.PMIX_GLOBAL, KEY_PREFIX + key, holder), "publish " + key);
        }
    }

    @Override
    public void fence() {
        check(library.PMIx_Commit(), "hand over this PE's values");
        // Collected values are on this host afterwards, so that a get in progress context waits for no other host.
        try (Memory collect = zeroed(Abi.INFO_SIZE)) {
            collect.setString(Abi.INFO_KEY, Abi.PMIX_COLLECT_DATA);
            collect.setShort(Abi.INFO_VALUE + Abi.VALUE_TYPE, Abi.PMIX_BOOL);
            collect.setByte(Abi.INFO_VALUE + Abi.VALUE_DATA, (byte) 1);
            check(library.PMIx_Fence(null, 0, collect, 1), "wait for the other PEs");
        }
    }

    @Override
    public String get(int pe, String key) {
        Pointer value = fetch(pe, KEY_PREFIX + key, Abi.PMIX_STRING);
        Pointer text = value.getPointer(Abi.VALUE_DATA);
        String result = text.getString(0);
        free(text);
        free(value);
        return result;
    }

    private int jobNumber(String key) {
        Pointer value = fetch(Abi.PMIX_RANK_WILDCARD, key, Abi.PMIX_UINT32);
        int result = value.getInt(Abi.VALUE_DATA);
        free(value);
        return result;
    }

    /** Returns a {@code pmix_value_t} that the caller must free. */
    private synchronized Pointer fetch(int rank, String key, short type) {
        if (finished) {
            throw new SetupException("cannot ask the launcher for " + key + ": this PE has closed");
        }
        PointerByReference result = new PointerByReference();
        try (Memory proc = zeroed(Abi.PROC_SIZE)) {
            proc.setString(Abi.PROC_NSPACE, namespace);
            proc.setInt(Abi.PROC_RANK, rank);
            check(library.PMIx_Get(proc, key, null, 0, result), "get " + key);
        }
        if (result.getValue().getShort(Abi.VALUE_TYPE) != type) {
            throw new SetupException("the launcher's PMIx server gave " + key + " an unexpected type");
        }
        return result.getValue();
    }

    @Override
    public void abort(int status) {
        // PMIx_Finalize frees what PMIx_Abort uses, so only the first of the two may run.
        synchronized (this) {
            if (finished) {
                return;
            }
            aborted = true;
        }
        library.PMIx_Abort(status, "PE " + myPe + " ended the job", null, 0);
    }

    /** An abort would have the launcher kill PEs that are about to end with this status by themselves. */
    @Override
    public void exiting(int status) {}

    /** Tells the launcher that this PE ended in good order. */
    synchronized void finish() {
        finished = true;
        if (!aborted) {
            library.PMIx_Finalize(null, 0);
        }
    }

    /** A PE must not outlive its launcher, for nobody would be left to end it. */
    private void serverLost(@Nullable Pointer done, Pointer data) {
        if (!finished && !aborted) {
            Runtime.getRuntime().halt(1);
        }
        if (done != null) {
            Object[] arguments = {Abi.PMIX_EVENT_ACTION_COMPLETE, null, 0L, null, null, data};
            Function.getFunction(done).invokeVoid(arguments);
        }
    }

    private void check(int status, String action) {
        if (status != Abi.PMIX_SUCCESS) {
            throw new SetupException("PMIx cannot " + action + ": " + library.PMIx_Error_string(status)
                    + ". If the launcher is alive, set pmi_pmix_library to the libpmix that it uses");
        }
    }

    private static Memory zeroed(int size) {
        Memory memory = new Memory(size);
        memory.clear();
        return memory;
    }

    private static void free(Pointer pointer) {
        Native.free(Pointer.nativeValue(pointer));
    }
}
