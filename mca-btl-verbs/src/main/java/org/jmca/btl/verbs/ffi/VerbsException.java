package org.jmca.btl.verbs.ffi;

import static org.jmca.btl.verbs.ffi.Constants.EAGAIN;
import static org.jmca.btl.verbs.ffi.Constants.EHOSTUNREACH;
import static org.jmca.btl.verbs.ffi.Constants.EMFILE;
import static org.jmca.btl.verbs.ffi.Constants.ENETUNREACH;
import static org.jmca.btl.verbs.ffi.Constants.ENFILE;
import static org.jmca.btl.verbs.ffi.Constants.ENOMEM;
import static org.jmca.btl.verbs.ffi.Constants.EPERM;
import static org.jmca.btl.verbs.ffi.Constants.ETIMEDOUT;

import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/** A call to libibverbs has failed. The message is for users. */
public final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private static final int NO_CALL = -1;

    private final int errno;
    private final boolean limit;

    public VerbsException(String message) {
        this(message, NO_CALL, false);
    }

    private VerbsException(String message, int errno, boolean limit) {
        super(message);
        this.errno = errno;
        this.limit = limit;
    }

    /** A failed call. Its errno is 0 if the provider has set none. */
    public static VerbsException of(String what, int errno) {
        return new VerbsException(what + describe(errno), errno, false);
    }

    /** See {@link #isLimit}. */
    public static VerbsException limit(String message) {
        return new VerbsException(message, NO_CALL, true);
    }

    /**
     * Explains why an object could not be created, with the limit that may have been reached.
     *
     * @param errno 0 if the provider has set none
     * @param deviceLimit such as "max_qp is 1024". Providers report that limit with no errno of its own, so it is named
     *     whenever no other cause is known.
     */
    public static VerbsException refusal(String what, int errno, long bytesToLock, @Nullable String deviceLimit) {
        if (errno == EMFILE || errno == ENFILE) {
            return new VerbsException(what + describe(errno), errno, true);
        }
        if (errno == EAGAIN) {
            return new VerbsException(
                    what + describe(errno)
                            + ", which is how the kernel says that a cgroup has reached its rdma.max; raise hca_handle and hca_object there",
                    errno,
                    true);
        }
        if (errno == ENOMEM || errno == EPERM || errno == 0) {
            Memlock memlock = Memlock.current();
            if (memlock.forbids(bytesToLock)) {
                return new VerbsException(what + memlock.explain(bytesToLock), errno, true);
            }
        }
        if (deviceLimit == null || isNetworkError(errno)) {
            return of(what, errno);
        }
        return new VerbsException(
                what + describe(errno) + ". The device's " + deviceLimit
                        + " for all processes together; if those are used up, run fewer PEs on it, or do without RDMA: --mca btl ^verbs",
                errno,
                true);
    }

    public static String describe(int errno) {
        return errno == 0 ? "the provider gives no reason" : NativeFunction.describe(-errno);
    }

    private static boolean isNetworkError(int errno) {
        return errno == ETIMEDOUT || errno == EHOSTUNREACH || errno == ENETUNREACH;
    }

    /** Whether the call may have failed only because a neighbour or route is not known yet. */
    public boolean mayBeUnresolved() {
        return errno == 0 || isNetworkError(errno);
    }

    /** Whether a limit of this host keeps a working device from use. That is worth a warning even if TCP takes over. */
    public boolean isLimit() {
        return limit;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
