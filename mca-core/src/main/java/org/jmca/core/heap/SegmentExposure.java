package org.jmca.core.heap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jmca.core.progress.Poller;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Segment;

/** Shows each heap segment to all transports in use, or to none. */
public final class SegmentExposure implements SymmetricHeap.Exposure {
    private final Poller poller;
    private final List<Transport> transports;

    public SegmentExposure(Poller poller, Collection<Transport> transports) {
        this.poller = poller;
        this.transports = List.copyOf(transports);
    }

    @Override
    public void expose(Segment segment) {
        poller.exclusively(() -> {
            List<Transport> done = new ArrayList<>();
            try {
                for (Transport transport : transports) {
                    transport.expose(segment);
                    done.add(transport);
                }
            } catch (RuntimeException e) {
                done.forEach(transport -> transport.withdraw(segment));
                throw e;
            }
            return true;
        });
    }

    @Override
    public void withdraw(Segment segment) {
        poller.exclusively(() -> {
            transports.forEach(transport -> transport.withdraw(segment));
            return true;
        });
    }

    @Override
    public boolean pins() {
        return transports.stream().anyMatch(Transport::pinsSegments);
    }
}
