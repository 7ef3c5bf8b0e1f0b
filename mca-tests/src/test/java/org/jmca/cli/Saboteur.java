package org.jmca.cli;

import java.io.IOException;
import java.util.List;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.spi.sbgp.Subgrouper;

/** Ends {@link Faulty}'s victim in the middle of start-up. The folder "saboteur" on the class path registers it. */
public final class Saboteur implements Component<Subgrouper> {
    /** The property that names the phase, on the victim alone. */
    static final String PHASE = "saboteur.phase";

    @Override
    public Framework<Subgrouper> framework() {
        return Subgrouper.FRAMEWORK;
    }

    @Override
    public String name() {
        return "saboteur";
    }

    @Override
    public int defaultPriority() {
        return 1;
    }

    @Override
    public void open(Context context) {
        dieIn("open");
    }

    @Override
    public Subgrouper init(InitContext<Subgrouper> context) throws Declined {
        dieIn("init");
        if ("decline".equals(System.getProperty(PHASE))) {
            throw new Declined("it will not");
        }
        return _ -> List.of();
    }

    private static void dieIn(String phase) {
        if (phase.equals(System.getProperty(PHASE))) {
            try {
                Faulty.end("kill");
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
