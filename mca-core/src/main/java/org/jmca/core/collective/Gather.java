package org.jmca.core.collective;

import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Collects a block from each member at the root. */
public final class Gather extends RootedBlocks {
    public Gather(Workspace workspace) {
        super(workspace);
    }

    @Override
    public Step flat(Group all) {
        return all.gather(destination, source, root);
    }

    @Override
    public Step up(Level level) {
        return level.group().gather(ofHostOnLeader(level), source, 0);
    }

    @Override
    public Step across(Level top) {
        if (workspace.placement().local == 1) {
            ofHost().copyFrom(source);
        }
        return top.group().gather(ofAllHosts(top.index() == top.entryOf(root)), ofHost(), top.entryOf(root));
    }

    @Override
    public Step down(Level level) {
        return passOnHost(level, true);
    }

    @Override
    public void afterLeaders() {
        if (rank == root) {
            reorder(destination, true);
        }
    }
}
