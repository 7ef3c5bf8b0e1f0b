package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Reduces along a broadcast's tree, backwards. Through leaders it takes one buffer's worth at most. */
public final class Reduce extends AllReduce {
    public Reduce(Workspace workspace) {
        super(workspace);
    }

    @Override
    public Step flat(Group all) {
        return all.reduce(destination, source, reduction, root);
    }

    @Override
    public Step up(Level level) {
        return level.entryOf(root) == 0 ? super.up(level) : Step.NOTHING;
    }

    @Override
    public Step across(Level top) {
        return reduce(top, top.entryOf(root), result());
    }

    @Override
    public Step down(Level level) {
        return level.entryOf(root) == 0 ? Step.NOTHING : reduce(level, level.entryOf(root), result());
    }

    @Override
    MemorySegment result() {
        return rank == root ? destination : workspace.buffer(0, source.byteSize());
    }
}
