/**
 * One-sided communication, atomics and collectives: OpenSHMEM's model in Java's idiom. Start at {@link
 * org.jmca.shmem.Shmem}.
 *
 * <p>A job is a fixed number of processes, called PEs, that run one program. A <em>pe</em> is a number in the job; a
 * <em>rank</em> is a number in a {@link org.jmca.shmem.Team}. Any thread may call anything, virtual threads too.
 *
 * <p>A bad index or PE throws {@link java.lang.IndexOutOfBoundsException}, a bad argument {@link
 * java.lang.IllegalArgumentException}, and use after {@code free} or {@code close} {@link
 * java.lang.IllegalStateException}, all before anything is sent. Once a PE has failed, every call that waits throws
 * {@link org.jmca.shmem.PeerFailedException}.
 */
package org.jmca.shmem;
