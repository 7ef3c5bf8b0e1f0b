package org.jmca.bcol.sm;

import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.bcol.Collectives;
import org.jspecify.annotations.Nullable;

/** bcol/sm: collectives among PEs that map each other's memory, by loads and stores. */
public final class SmCollectivesComponent extends AbstractComponent<Collectives> {
    private long stageSize;
    private @Nullable SmCollectives module;

    public SmCollectivesComponent() {
        super(Collectives.FRAMEWORK, "sm", 100);
    }

    @Override
    public void register(Registrar registrar) {
        stageSize = registrar
                .size("stage_size", 128 << 10, 128, 64 << 20)
                .level(5)
                .jobWide()
                .declare("Data that is not in a symmetric array passes through shared memory in pieces of this size."
                        + " Each member of a team has room for two.");
    }

    @Override
    public Collectives init(InitContext<Collectives> context) {
        module = new SmCollectives(context, stageSize);
        return module;
    }

    @Override
    public boolean endsWithProcess() {
        return true;
    }

    @Override
    public void fini() {
        if (module != null) {
            module.close();
        }
    }
}
