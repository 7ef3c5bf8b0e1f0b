package org.jmca.bcol.iboffload;

import static java.util.Objects.requireNonNull;

import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.engine.Engine;
import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** bcol/iboffload: collectives for any group, over whichever transports join its members. */
public final class IboffloadComponent extends AbstractComponent<Collectives> {
    private @Nullable Settings settings;
    private @Nullable Engine engine;

    /** For the service loader. */
    public IboffloadComponent() {
        super(Collectives.FRAMEWORK, "iboffload", 90);
    }

    @Override
    public void register(Registrar registrar) {
        settings = new Settings(registrar);
    }

    @Override
    public Collectives init(InitContext<Collectives> context) {
        Progress progress = context.get(Progress.class);
        Engine made = new Engine(
                requireNonNull(settings),
                context.get(Job.class).myPe(),
                context.get(Network.class),
                progress,
                context.log());
        progress.addTask(made);
        engine = made;
        return made;
    }

    @Override
    public boolean endsWithProcess() {
        return true;
    }

    @Override
    public void fini() {
        requireNonNull(engine).shutDown();
    }
}
