package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Through leaders, each block crosses the network once for each host, and not once for each PE. */
public final class AllGather extends Operation {
    public AllGather(Workspace workspace) {
        super(workspace);
    }

    @Override
    public Step flat(Group all) {
        return all.allGather(destination, source, workspace.each(block()));
    }

    @Override
    public boolean usesLeaders() {
        if (!workspace.hasTwoLevels()) {
            return false;
        }
        Placement placement = workspace.placement();
        return block() * (placement.consecutive ? placement.widest : size) <= Workspace.MAX_BUFFER;
    }

    @Override
    public Step up(Level level) {
        return gatherOnHost(level);
    }

    @Override
    public Step across(Level top) {
        return top.group()
                .allGather(byHost(), hostSources(), workspace.placement().sizes(block()));
    }

    @Override
    public Step down(Level level) {
        return level.group().broadcast(byHost(), 0);
    }

    @Override
    public void afterLeaders() {
        if (workspace.placement().consecutive) {
            return;
        }
        MemorySegment blocks = byHost();
        long at = 0;
        for (int[] ranks : workspace.placement().hosts) {
            for (int member : ranks) {
                MemorySegment.copy(blocks, at, destination, member * block(), block());
                at += block();
            }
        }
    }

    /** All blocks in the order of their hosts. */
    private MemorySegment byHost() {
        return workspace.placement().consecutive ? destination : workspace.buffer(1, destination.byteSize());
    }
}
