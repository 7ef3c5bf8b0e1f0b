package org.jmca.core.sbgp;

import java.util.List;
import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;

/** sbgp/flat: puts all that remain into one group, which tops every hierarchy. */
public final class FlatComponent extends AbstractComponent<Subgrouper> {
    public FlatComponent() {
        super(Subgrouper.FRAMEWORK, "flat", 0);
    }

    @Override
    public Subgrouper init(InitContext<Subgrouper> context) {
        return candidates -> List.of(new Subgroup("all that remain", candidates));
    }
}
