package org.jmca.spi.job;

/** This PE's place in the job, and the job's one failure word. Progress context may call all but check. */
public interface Job {
    /** This PE's number. */
    int myPe();

    /** The number of PEs in the job. */
    int nPes();

    /** A copy of 32 random bytes that only the PEs of this job know. */
    byte[] secret();

    /**
     * Throws what the application should see if the job has failed or this PE has closed. After {@code exit} it first
     * gives the process some seconds to end.
     */
    void check();

    /**
     * Whether {@link #check} throws on that thread. It throws only after whatever runs in progress context has
     * returned. So a handler that finds this false may still use the memory of that thread's calls.
     */
    default boolean hasStopped(Thread thread) {
        return false;
    }

    /**
     * Adds what runs each time before {@link #check} throws, on that thread. It is for a component that uses callers'
     * memory outside progress context: a transport must then copy what it has borrowed. Call it in {@code init}.
     */
    default void onStop(Runnable letGo) {}

    /**
     * Fails the job because a peer is dead or out of reach. Repeats and reports during shutdown are ignored.
     *
     * @param how what was seen, to follow "PE 3 failed: ", such as "its process has ended"
     */
    void peerFailed(int pe, String how);

    /** Fails the job because this PE cannot go on. */
    void fail(String why);

    /** Makes a {@code ShmemException}, for a call that went wrong while the job can go on. */
    RuntimeException error(String message);
}
