package org.jmca.shmem;

/** Another PE died, threw, aborted or is out of reach. The job is over: all that remains is to close. */
public final class PeerFailedException extends ShmemException {
    private static final long serialVersionUID = 1;

    private final int pe;

    /** Makes one that blames a PE. */
    public PeerFailedException(int pe, String message) {
        super(message);
        this.pe = pe;
    }

    /** The PE that failed. */
    public int pe() {
        return pe;
    }
}
