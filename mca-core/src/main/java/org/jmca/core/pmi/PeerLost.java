package org.jmca.core.pmi;

/** The cause of a fence's {@code SetupException} when the launcher knows which PE the fence waited for in vain. */
public final class PeerLost extends Exception {
    private static final long serialVersionUID = 1;

    private final int pe;

    PeerLost(int pe) {
        super(null, null, false, false);
        this.pe = pe;
    }

    public int pe() {
        return pe;
    }
}
