package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Inline or through leaders, it is an allreduce of which each member keeps its block. */
public final class ReduceScatter extends AllReduce {
    public ReduceScatter(Workspace workspace) {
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
        return all.reduceScatter(destination, source, reduction, rank);
    }

    @Override
    public boolean usesLeaders() {
        return block() <= SMALL_BLOCK && source.byteSize() <= Workspace.MAX_BUFFER;
    }

    @Override
    public void afterLeaders() {
        unpack(result());
    }

    @Override
    MemorySegment result() {
        return workspace.buffer(0, source.byteSize());
    }
}
