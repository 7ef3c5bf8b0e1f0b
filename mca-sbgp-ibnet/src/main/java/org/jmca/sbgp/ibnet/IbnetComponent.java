package org.jmca.sbgp.ibnet;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.RdmaPort;
import org.jmca.spi.sbgp.Subgrouper;
import org.jspecify.annotations.Nullable;

/** sbgp/ibnet: groups PEs by the RDMA fabrics that they share, and chooses the ports that join them. */
public final class IbnetComponent extends AbstractComponent<Subgrouper> {
    private final Path root;
    private @Nullable Settings settings;

    /** For the service loader. */
    public IbnetComponent() {
        this(Path.of("/"));
    }

    /** Reads {@code proc} and {@code sys} below that directory. */
    IbnetComponent(Path root) {
        super(Subgrouper.FRAMEWORK, "ibnet", 90);
        this.root = root;
    }

    @Override
    public void register(Registrar registrar) {
        settings = new Settings(registrar);
    }

    @Override
    public void open(Context context) {
        Settings given = requireNonNull(settings);
        Card card = context.get(Card.class);
        PortFilter.publish(card, given);
        Locality.publish(card, given, context, root);
    }

    @Override
    public Subgrouper init(InitContext<Subgrouper> context) throws Declined {
        JobMap map = context.get(JobMap.class);
        if (!hasPorts(map)) {
            throw new Declined("no PE has an RDMA port");
        }
        return Fabric.survey(map, context.get(Job.class).myPe(), requireNonNull(settings), context.log());
    }

    private static boolean hasPorts(JobMap map) {
        for (int pe = 0; pe < map.nPes(); pe++) {
            String ports = map.trait(pe, RdmaPort.TRAIT);
            if (ports != null && !ports.isEmpty()) {
                return true;
            }
        }
        return false;
    }
}
