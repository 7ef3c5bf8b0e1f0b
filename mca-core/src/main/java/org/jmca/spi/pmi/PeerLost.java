package org.jmca.spi.pmi;

/**
 * The cause of a launcher's {@link org.jmca.component.SetupException} when it knows which PE start-up waited for in
 * vain. The application then gets a {@code PeerFailedException}.
 */
public final class PeerLost extends Exception {
    private static final long serialVersionUID = 1;

    /** The PE that has failed. */
    private final int pe;

    /** Names the PE that has failed. */
    public PeerLost(int pe) {
        super(null, null, false, false);
        this.pe = pe;
    }

    /** The PE that has failed. */
    public int pe() {
        return pe;
    }
}
