package org.jmca.core.collective;

import java.util.function.Function;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Blocks whose sizes the members have told each other beforehand. They always take the flat route. */
public final class UnevenBlocks extends Operation {
    private final Function<Group, Step> step;

    public UnevenBlocks(Workspace workspace, Function<Group, Step> step) {
        super(workspace);
        this.step = step;
    }

    @Override
    public long inlineBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public Step flat(Group all) {
        return step.apply(all);
    }

    @Override
    public boolean usesLeaders() {
        return false;
    }

    @Override
    public Step across(Level top) {
        throw new IllegalStateException("uneven blocks do not go through leaders");
    }
}
