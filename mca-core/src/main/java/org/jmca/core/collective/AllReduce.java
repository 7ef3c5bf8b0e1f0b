package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** Reduces to each level's leader, among the top leaders, and broadcasts the result down again. */
public class AllReduce extends Operation {
    /** What this PE has combined so far: at first just its source. */
    private @Nullable MemorySegment sum;

    public AllReduce(Workspace workspace) {
        super(workspace);
    }

    @Override
    public long inlineBytes() {
        return source.byteSize();
    }

    @Override
    public Reduction merging() {
        return reduction;
    }

    @Override
    public Step flat(Group all) {
        return all.allReduce(destination, source, reduction);
    }

    @Override
    public boolean usesLeaders() {
        return true;
    }

    @Override
    public Step up(Level level) {
        boolean leads = level.index() == 0;
        return reduce(level, 0, leads && goesAhead() ? workspace.buffer(0, source.byteSize()) : destination);
    }

    @Override
    public boolean goesAhead() {
        return source.byteSize() <= Workspace.MAX_BUFFER;
    }

    @Override
    public void release() {
        super.release();
        sum = null;
    }

    @Override
    public Step across(Level top) {
        return top.group().allReduce(result(), operand(), reduction);
    }

    @Override
    public Step down(Level level) {
        return level.group().broadcast(result(), 0);
    }

    /** Where this PE keeps what the top level and the way down give it. */
    MemorySegment result() {
        return destination;
    }

    final Step reduce(Level level, int target, MemorySegment into) {
        MemorySegment operand = operand();
        if (level.index() != target) {
            return level.group().reduce(MemorySegment.NULL, operand, reduction, target);
        }
        sum = into;
        return level.group().reduce(into, operand, reduction, target);
    }

    private MemorySegment operand() {
        return sum == null ? source : sum;
    }
}
