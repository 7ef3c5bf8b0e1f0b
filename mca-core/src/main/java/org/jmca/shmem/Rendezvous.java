package org.jmca.shmem;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jmca.spi.pmi.JoinRequest;

/**
 * How a PE meets the others of its job without a launcher. It is immutable, and each use joins a new job. A JVM may
 * join any number of jobs, in turn or at once, and be several PEs of one.
 *
 * {@snippet :
 * var rendezvous = Rendezvous.at(InetSocketAddress.createUnresolved("alpha", 7300), pe, 4, secret);
 * long sum = Shmem.call(rendezvous, shmem -> shmem.world().allReduce(shmem.myPe(), Op.SUM));
 * }
 *
 * <p>A timeout, a wrong secret or an interrupt ends joining with a {@link ShmemException}. An interrupt's flag stays
 * set. In such a job {@link Shmem#exit} ends the job, whose calls then throw, and no JVM.
 */
public final class Rendezvous {
    private final JoinRequest request;

    private Rendezvous(JoinRequest request) {
        this.request = request;
    }

    /**
     * Meets at an address on which PE 0 listens until it leaves the job. PEs may start in any order: the others retry,
     * and look an unresolved name up again. The secret never crosses the network.
     *
     * @param secret the same on all PEs, and at least 16 characters long without the white space around it
     * @throws IllegalArgumentException if the port is 0, {@code pe} is not one of {@code nPes}, or the secret is short
     */
    public static Rendezvous at(InetSocketAddress address, int pe, int nPes, String secret) {
        return new Rendezvous(new JoinRequest(pe, nPes, new JoinRequest.Address(address, secret), null));
    }

    /**
     * Meets through another system's all-gather, such as a Spark barrier task's. It needs no fixed port, listens where
     * btl/tcp would, and makes its own secret. PE 0's string holds that secret, so do not log the strings.
     *
     * @param allGather called once, on the joining thread, with this PE's string; it returns all PEs' strings in PE
     *     order. It is interrupted if it outlasts the timeout.
     * @throws IllegalArgumentException if {@code pe} is not one of {@code nPes}
     */
    public static Rendezvous through(int pe, int nPes, Function<String, List<String>> allGather) {
        return new Rendezvous(new JoinRequest(pe, nPes, new JoinRequest.AllGather(allGather), null));
    }

    /**
     * Returns a copy that waits this long for the other PEs. Otherwise {@code pmi_tcp_timeout} holds, which is 5 minutes
     * by default.
     *
     * @throws IllegalArgumentException if it is not positive
     */
    public Rendezvous timeout(Duration timeout) {
        return new Rendezvous(
                new JoinRequest(request.pe(), request.nPes(), request.way(), Objects.requireNonNull(timeout)));
    }

    JoinRequest request() {
        return request;
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "PE " + request.pe() + " of " + request.nPes() + " through " + request.way();
    }
}
