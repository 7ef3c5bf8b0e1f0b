package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Deals a block from the root to each member. */
public final class Scatter extends RootedBlocks {
    public Scatter(Workspace workspace) {
        super(workspace);
    }

    @Override
    public long block() {
        return destination.byteSize();
    }

    @Override
    public void unpack(MemorySegment payload) {
        MemorySegment.copy(payload, rank * block(), destination, 0, block());
    }

    @Override
    public Step flat(Group all) {
        return all.scatter(destination, source, root);
    }

    @Override
    public Step up(Level level) {
        if (rank == root && level.index() != 0) {
            reorder(source, false);
        }
        return passOnHost(level, false);
    }

    @Override
    public Step across(Level top) {
        if (rank == root) {
            reorder(source, false);
        }
        return top.group().scatter(ofHost(), ofAllHosts(top.index() == top.entryOf(root)), top.entryOf(root));
    }

    @Override
    public Step down(Level level) {
        return level.group().scatter(destination, ofHostOnLeader(level), 0);
    }

    @Override
    public void afterLeaders() {
        if (workspace.placement().local == 1) {
            MemorySegment.copy(ofHost(), 0, destination, 0, block());
        }
    }
}
