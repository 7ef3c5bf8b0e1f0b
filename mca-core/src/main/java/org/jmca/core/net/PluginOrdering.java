package org.jmca.core.net;

import java.util.function.LongConsumer;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.spml.Transfers;

/**
 * The application's ordering when the spml or the amo module does not {@linkplain Transfers#takesOrdering take one}.
 * The spml module's own {@code fence} and {@code quiet} then serve every call, and all lanes are the root's.
 */
public final class PluginOrdering implements Ordering {
    private final Ordering root;
    private final Transfers transfers;

    public PluginOrdering(Ordering root, Transfers transfers) {
        this.root = root;
        this.transfers = transfers;
    }

    @Override
    public Lane lane(int pe, Object path, LongConsumer marker) {
        return root.lane(pe, path, marker);
    }

    @Override
    public void fence() {
        transfers.fence();
    }

    @Override
    public void fence(int pe) {
        fence();
    }

    @Override
    public void quiet() {
        transfers.quiet();
    }
}
