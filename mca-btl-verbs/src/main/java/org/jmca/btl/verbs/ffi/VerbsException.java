package org.jmca.btl.verbs.ffi;

import static org.jmca.btl.verbs.ffi.Constants.EAGAIN;
import static org.jmca.btl.verbs.ffi.Constants.EMFILE;
import static org.jmca.btl.verbs.ffi.Constants.ENFILE;
import static org.jmca.btl.verbs.ffi.Constants.ENOMEM;
import static org.jmca.btl.verbs.ffi.Constants.EPERM;

import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/** A call to libibverbs has failed. The message is for users. */
public final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;

    /** What the caller should do about it. */
    public enum Kind {
        /** A limit of this host keeps a working device from use. It deserves a warning even if TCP can take over. */
        LIMIT,
        OTHER
    }

    public VerbsException(String message) {
        this(message, Kind.OTHER);
    }

    public VerbsException(String message, Kind kind) {
        super(message);
        this.kind = kind;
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
            return new VerbsException(what + describe(errno), Kind.LIMIT);
        }
        if (errno == EAGAIN) {
            return new VerbsException(
                    what + describe(errno)
                            + ", which is how the kernel says that a cgroup has reached its rdma.max; raise hca_handle and hca_object there",
                    Kind.LIMIT);
        }
        if (errno == ENOMEM || errno == EPERM || errno == 0) {
            Memlock memlock = Memlock.current();
            if (memlock.forbids(bytesToLock)) {
                return new VerbsException(what + memlock.explain(bytesToLock), Kind.LIMIT);
            }
        }
        if (deviceLimit == null) {
            return new VerbsException(what + describe(errno));
        }
        return new VerbsException(
                what + describe(errno) + ". The device's " + deviceLimit
                        + " for all processes together; if those are used up, run fewer PEs on it, or do without RDMA: --mca btl ^verbs",
                Kind.LIMIT);
    }

    public static String describe(int errno) {
        return errno == 0 ? "the provider gives no reason" : NativeFunction.describe(-errno);
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
