package org.jmca.core.sbgp;

import java.util.List;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** sbgp/flat: puts all that remain into one group, which tops every hierarchy. */
public final class FlatComponent implements Component<Subgrouper> {
    public FlatComponent() {}

    @Override
    public Framework<Subgrouper> framework() {
        return Subgrouper.FRAMEWORK;
    }

    @Override
    public String name() {
        return "flat";
    }

    @Override
    public int defaultPriority() {
        return 0;
    }

    @Override
    public Subgrouper init(InitContext<Subgrouper> context) {
        return candidates -> List.of(new Subgroup("all that remain", candidates));
    }
}
