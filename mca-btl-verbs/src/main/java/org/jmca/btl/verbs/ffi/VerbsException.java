package org.jmca.btl.verbs.ffi;

/** A call to libibverbs has failed. The message is for users. */
public final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean memlock;

    public VerbsException(String message) {
        this(message, false);
    }

    public VerbsException(String message, boolean memlock) {
        super(message);
        this.memlock = memlock;
    }

    /** Whether the limit on locked memory is the cause. */
    public boolean memlock() {
        return memlock;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
