package org.jmca.testkit;

import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import org.jmca.shmem.Shmem;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/**
 * A simulated network for a {@link TestJob}: the transport {@code btl/sim}.
 *
 * <p>A {@linkplain #seeded seeded} fabric takes every liberty that the transport SPI allows. It delays messages, holds
 * them until a flush, lets peers and rails overtake each other, completes operations early or late, refuses for lack
 * of room, and gives each pair of PEs another largest payload. The seed fixes those choices but not how threads are
 * scheduled, so it makes a failure likely to recur, not certain.
 *
 * <p>The setters change this object and return it. It serves one job at a time; its counts are those of the latest.
 */
public final class Fabric {
    private static final int MTU = 4096;
    private static final int DEFAULT_PARTITION = 0xffff;

    private final @Nullable Long seed;
    private @Nullable IntFunction<List<RdmaPort>> ports;
    private boolean rails;
    private boolean deviceAtomics;
    private boolean lending;
    private long killWithin;
    private volatile @Nullable Simulation simulation;

    /**
     * What one PE has done on the fabric.
     *
     * @param messages the active messages that it has sent
     * @param bytes the bytes of their payloads
     * @param loans those of the messages whose payload it lent
     * @param railOperations the puts, gets, atomics and flushes that it has started on rails
     * @param refusals how often it was told that there is no room
     * @param connections the peers that it has sent to, heard from or watched, or that share a rail operation with it
     */
    public record Traffic(long messages, long bytes, long loans, long railOperations, long refusals, int connections) {}

    private Fabric(@Nullable Long seed) {
        this.seed = seed;
    }

    /** A fabric that delays, reorders and refuses, in ways that the seed chooses. A failure names the seed. */
    public static Fabric seeded(long seed) {
        return new Fabric(seed);
    }

    /** A fabric that delays nothing, and refuses only when its queues are full. */
    public static Fabric ideal() {
        return new Fabric(null);
    }

    /** An active InfiniBand port in the default partition. Ports of the same subnet can be connected. */
    public static RdmaPort port(String device, long subnetPrefix) {
        return new RdmaPort(
                device,
                1,
                RdmaPort.Link.INFINIBAND,
                true,
                MTU,
                "%016x".formatted(subnetPrefix),
                List.of(DEFAULT_PARTITION),
                List.of(new RdmaPort.Method(SimComponent.NAME, 1)));
    }

    /**
     * Gives each host its ports, by the host's number. The subgroupers then group the PEs by them, and the fabric
     * joins only PEs between which they find a pair of ports. Without ports it joins all.
     */
    public Fabric ports(IntFunction<List<RdmaPort>> portsOfHost) {
        ports = portsOfHost;
        return this;
    }

    /** Offers remote memory access: a rail for each pair of ports, or one if there are no ports. */
    public Fabric rails() {
        rails = true;
        return this;
    }

    /** Offers {@link #rails} with atomics, which like an adapter's are not atomic against a CPU's. */
    public Fabric deviceAtomics() {
        deviceAtomics = true;
        return rails();
    }

    /** Borrows payloads, Java arrays too, reads them only when it delivers them, and writes them to their landing places. */
    public Fabric lending() {
        lending = true;
        return this;
    }

    /** Has the seed choose a PE, which is {@linkplain #kill killed} when it has sent at most that many messages. */
    public Fabric killWithin(long messages) {
        if (seed == null || messages < 1) {
            throw new IllegalArgumentException("killWithin needs a seeded fabric and at least 1 message");
        }
        killWithin = messages;
        return this;
    }

    /** Cuts a PE of the running job off for good. Its calls throw, and peers that are connected to it notice. */
    public void kill(int pe) {
        latest().kill(pe);
    }

    /** The first PE that was killed. */
    public OptionalInt killed() {
        return latest().killed();
    }

    /** What a PE has done so far. */
    public Traffic traffic(int pe) {
        return latest().node(pe).traffic();
    }

    /**
     * Counts the steps of a collective operation: its longest chain of messages, each sent because of the one before.
     * Every PE calls this, and gets the same count. The fabric must be {@link #ideal} and the only transport ({@code
     * btl=sim}); it delivers in rounds meanwhile, each when all PEs wait.
     */
    public int steps(Shmem shmem, Runnable operation) {
        if (seed != null) {
            throw new IllegalStateException("only an ideal fabric counts steps");
        }
        return latest().lockstep.measure(shmem, operation);
    }

    Simulation start(int nPes) {
        Simulation started =
                new Simulation(nPes, new Simulation.Options(seed, ports, rails, deviceAtomics, lending, killWithin));
        simulation = started;
        return started;
    }

    private Simulation latest() {
        Simulation latest = simulation;
        if (latest == null) {
            throw new IllegalStateException("no job has run on this fabric; give it to TestJob.fabric");
        }
        return latest;
    }

    @Override
    public String toString() {
        return (seed == null ? "Fabric.ideal()" : "Fabric.seeded(" + seed + "L)")
                + (ports == null ? "" : ".ports(...)")
                + (rails ? ".rails()" : "")
                + (deviceAtomics ? ".deviceAtomics()" : "")
                + (lending ? ".lending()" : "")
                + (killWithin == 0 ? "" : ".killWithin(" + killWithin + ")");
    }
}
