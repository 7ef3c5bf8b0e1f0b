package org.jmca.btl.verbs;

/** A call to libibverbs has failed. The message is for users. */
final class VerbsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean memlock;

    VerbsException(String message) {
        this(message, false);
    }

    VerbsException(String message, boolean memlock) {
        super(message);
        this.memlock = memlock;
    }

    /** Whether the limit on locked memory is the cause. */
    boolean memlock() {
        return memlock;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
