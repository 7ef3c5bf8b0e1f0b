package org.jmca.core.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Through leaders, each host scans by itself, and then adds the total of the hosts before it. */
public final class Scan extends Operation {
    private final boolean inclusive;

    public Scan(Workspace workspace, boolean inclusive) {
        super(workspace);
        this.inclusive = inclusive;
    }

    /** Combines the blocks of the lower ranks, in the place of the first. */
    @Override
    public void unpack(MemorySegment payload) {
        long block = block();
        for (int member = 1; member < (inclusive ? rank + 1 : rank); member++) {
            workspace.reducer.combine(reduction, payload, 0, payload, 0, payload, member * block, block);
        }
        super.unpack(payload);
    }

    @Override
    public Step flat(Group all) {
        return all.scan(destination, source, reduction, inclusive);
    }

    @Override
    public boolean usesLeaders() {
        return workspace.hasTwoLevels() && workspace.placement().consecutive && block() <= Workspace.MAX_BUFFER;
    }

    @Override
    public Step up(Level level) {
        MemorySegment total = workspace.buffer(0, level.index() == 0 ? block() : 0);
        return level.group().reduce(total, source, reduction, 0);
    }

    @Override
    public Step across(Level top) {
        MemorySegment total = workspace.placement().local == 1 ? source : workspace.buffer(0, block());
        return top.group().scan(prefix(), total, reduction, false);
    }

    @Override
    public Step down(Level level) {
        return workspace.placement().myHost == 0
                ? flat(level.group())
                : flat(level.group()).then(() -> level.group().broadcast(prefix(), 0));
    }

    @Override
    public void afterLeaders() {
        Placement placement = workspace.placement();
        MemorySegment onHost = placement.local == 1 ? source : destination;
        if (placement.myHost == 0) {
            destination.copyFrom(onHost);
        } else if (!inclusive && rank == placement.hosts[placement.myHost][0]) {
            destination.copyFrom(prefix());
        } else {
            workspace.reducer.combine(reduction, destination, 0, prefix(), 0, onHost, 0, block());
        }
    }

    /** Rank 0 of an exclusive scan gets the identity. */
    @Override
    public void complete() {
        if (inclusive || rank != 0) {
            return;
        }
        long bits = reduction.identity();
        int width = reduction.type().width();
        for (long at = 0; at < destination.byteSize(); at += width) {
            switch (width) {
                case Byte.BYTES -> destination.set(JAVA_BYTE, at, (byte) bits);
                case Short.BYTES -> destination.set(JAVA_SHORT, at, (short) bits);
                case Integer.BYTES -> destination.set(JAVA_INT, at, (int) bits);
                default -> destination.set(JAVA_LONG, at, bits);
            }
        }
    }

    private MemorySegment prefix() {
        return workspace.buffer(1, block());
    }
}
