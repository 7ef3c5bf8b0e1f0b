package org.jmca.spi.job;

/**
 * What this PE tells the others at start-up. Components fill it in during {@code open}. Keys start with {@code
 * framework.component}; keys and values may be any text.
 */
public interface Card {
    /** This PE's number. */
    int myPe();

    /** The number of PEs in the job. */
    int nPes();

    /** The name of this PE's host, which may be a pretended one. */
    String host();

    /** Whether the launcher promises that all PEs are on this machine, so that nothing need listen beyond loopback. */
    boolean singleMachine();

    /**
     * Sets a trait, which every PE receives in the {@link JobMap}. The map stays small only if the PEs of a host, or
     * better all PEs, have the same value.
     */
    void setTrait(String key, String value);

    /** Sets a detail, such as an address, which a peer fetches only when it needs it. */
    void setDetail(String key, String value);
}
