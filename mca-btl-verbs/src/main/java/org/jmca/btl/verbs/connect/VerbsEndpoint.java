package org.jmca.btl.verbs.connect;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;

/**
 * The connections to one PE, one for each rail.
 *
 * @param first the first of the connections. All messages go through it, which keeps them in order.
 */
public record VerbsEndpoint(
        Connection first, List<Connection> connections, List<Rail> rails, int maxPayload, Connector connector)
        implements Endpoint {
    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        Objects.checkFromIndexSize(0, length, maxPayload);
        return first.trySend(tag, a, b, c, d, payload, offset, length);
    }

    @Override
    public void watch() {
        first.probe();
    }

    @Override
    public String introduction() {
        return connector.introduction(first);
    }

    @Override
    public void introduce(String introduction) {
        connector.introduce(first, introduction);
    }
}
