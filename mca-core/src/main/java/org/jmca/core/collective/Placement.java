package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.spi.bcol.Step;

/**
 * Which ranks each leader stands for, in a team of two levels. A leader's group is called its host here, as it usually
 * is one. Hosts are in the order of the top level, and a host's ranks in the order of its group.
 */
public final class Placement {
    final int[][] hosts;
    final int myHost;

    /** The number of ranks on this PE's host, and on the fullest one. */
    final int local;

    final int widest;

    /** Whether the hosts' ranks, end to end, count up from 0. */
    final boolean consecutive;

    public Placement(int[][] hosts, int myHost) {
        this.hosts = hosts;
        this.myHost = myHost;
        this.local = hosts[myHost].length;
        int most = 0;
        int next = 0;
        boolean inOrder = true;
        for (int[] ranks : hosts) {
            most = Math.max(most, ranks.length);
            for (int rank : ranks) {
                inOrder &= rank == next++;
            }
        }
        this.widest = most;
        this.consecutive = inOrder;
    }

    /** For each host, the size of a block for each of its ranks. */
    long[] sizes(long block) {
        long[] sizes = new long[hosts.length];
        Arrays.setAll(sizes, host -> hosts[host].length * block);
        return sizes;
    }

    /** Sends memory from one member of this PE's host to another. It is a step of the whole group. */
    Step handOver(Level level, int from, int to, MemorySegment memory) {
        long[] sent = new long[local];
        long[] received = new long[local];
        boolean sends = level.index() == from;
        boolean receives = level.index() == to;
        sent[to] = sends ? memory.byteSize() : 0;
        received[from] = receives ? memory.byteSize() : 0;
        return level.group()
                .allToAll(receives ? memory : MemorySegment.NULL, sends ? memory : MemorySegment.NULL, sent, received);
    }
}
