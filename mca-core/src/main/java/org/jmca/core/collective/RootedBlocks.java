package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Step;

/** What gather and scatter share. Between leaders, each host's blocks travel together, padded to the fullest host's. */
abstract class RootedBlocks extends Operation {
    RootedBlocks(Workspace workspace) {
        super(workspace);
    }

    @Override
    public final boolean usesLeaders() {
        return workspace.hasTwoLevels()
                && block() <= SMALL_BLOCK
                && hostBytes() * workspace.placement().hosts.length <= Workspace.MAX_BUFFER;
    }

    /** The padded blocks of this PE's host. */
    final MemorySegment ofHost() {
        return workspace.buffer(0, hostBytes());
    }

    /** The same without the padding on the leader, and nothing elsewhere. */
    final MemorySegment ofHostOnLeader(Level level) {
        return level.index() == 0 ? ofHost().asSlice(0, workspace.placement().local * block()) : MemorySegment.NULL;
    }

    /** The padded blocks of all hosts on the root and on its leader, and nothing elsewhere. */
    final MemorySegment ofAllHosts(boolean wanted) {
        return workspace.buffer(1, wanted ? hostBytes() * workspace.placement().hosts.length : 0);
    }

    /** Passes all blocks between the root and its leader, unless they are one PE or on another host. */
    final Step passOnHost(Level level, boolean toRoot) {
        int entry = level.entryOf(root);
        if (entry == 0) {
            return Step.NOTHING;
        }
        MemorySegment blocks = ofAllHosts(level.index() == 0 || level.index() == entry);
        return workspace.placement().handOver(level, toRoot ? 0 : entry, toRoot ? entry : 0, blocks);
    }

    /** On the root, copies each block between its place by rank and its place by host. */
    final void reorder(MemorySegment byRank, boolean toRanks) {
        MemorySegment byHost = ofAllHosts(true);
        int[][] hosts = workspace.placement().hosts;
        for (int host = 0; host < hosts.length; host++) {
            for (int i = 0; i < hosts[host].length; i++) {
                long hostOffset = host * hostBytes() + i * block();
                long rankOffset = hosts[host][i] * block();
                if (toRanks) {
                    MemorySegment.copy(byHost, hostOffset, byRank, rankOffset, block());
                } else {
                    MemorySegment.copy(byRank, rankOffset, byHost, hostOffset, block());
                }
            }
        }
    }

    private long hostBytes() {
        return workspace.placement().widest * block();
    }
}
