package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** The root passes its data as the source, and the others as the destination. */
public final class Broadcast extends Operation {
    /** Past this size, waiting for the exchange costs a root's neighbours less than one more copy. */
    private static final long MOST_AHEAD = 128 << 10;

    /** Whether this PE got the data on its way up, and keeps it in a buffer until the calls are known to match. */
    private boolean buffered;

    public Broadcast(Workspace workspace) {
        super(workspace);
    }

    @Override
    public long block() {
        return Math.max(source.byteSize(), destination.byteSize());
    }

    @Override
    public long inlineBytes() {
        return block();
    }

    @Override
    public void alone() {}

    @Override
    public Step flat(Group all) {
        return all.broadcast(data(), root);
    }

    @Override
    public boolean usesLeaders() {
        return true;
    }

    @Override
    public Step up(Level level) {
        if (level.entryOf(root) == 0) {
            return Step.NOTHING;
        }
        buffered = rank != root && goesAhead();
        return across(level);
    }

    @Override
    public boolean goesAhead() {
        return block() <= MOST_AHEAD;
    }

    @Override
    public void afterLeaders() {
        if (buffered) {
            destination.copyFrom(data());
        }
    }

    @Override
    public void release() {
        super.release();
        buffered = false;
    }

    @Override
    public Step across(Level level) {
        return level.group().broadcast(data(), level.entryOf(root));
    }

    @Override
    public Step down(Level level) {
        return level.entryOf(root) == 0 ? across(level) : Step.NOTHING;
    }

    private MemorySegment data() {
        return rank == root ? source : buffered ? workspace.buffer(0, block()) : destination;
    }
}
