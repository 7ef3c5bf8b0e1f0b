package org.jmca.testkit;

import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.InitContext;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.sbgp.RdmaPort;

/** The btl component that plugs one PE into a {@link Fabric}. */
final class SimComponent extends AbstractComponent<Transport> {
    static final String NAME = "sim";

    private final Simulation simulation;
    private final int pe;
    private final int host;

    SimComponent(Simulation simulation, int pe, int host) {
        // Between shared memory and TCP, like an adapter.
        super(Transport.FRAMEWORK, NAME, 50);
        this.simulation = simulation;
        this.pe = pe;
        this.host = host;
    }

    @Override
    public void open(Context context) {
        Card card = context.get(Card.class);
        var ports = simulation.options.ports();
        if (ports != null) {
            RdmaPort.publish(card, ports.apply(host));
        }
        if (simulation.options.deviceAtomics()) {
            card.setTrait(Network.DEVICE_ATOMICS, NAME);
        }
    }

    @Override
    public Transport init(InitContext<Transport> context) {
        return new SimTransport(simulation, simulation.node(pe), context);
    }

    @Override
    public boolean endsWithProcess() {
        return true;
    }

    @Override
    public void close() {
        simulation.node(pe).leave();
    }
}
