package org.jmca.btl.verbs.connect;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;

/** The connections to one PE, one for each rail. Messages take its first connection alone, which keeps them in order. */
public final class VerbsEndpoint implements Endpoint {
    public final List<Connection> connections;

    private final List<Rail> rails;
    private final Connector connector;
    private final Connection first;
    private final int maxPayload;

    VerbsEndpoint(List<Connection> connections, List<Rail> rails, int maxPayload, Connector connector) {
        this.connector = connector;
        this.connections = List.copyOf(connections);
        this.rails = List.copyOf(rails);
        this.first = connections.getFirst();
        this.maxPayload = maxPayload;
    }

    @Override
    public int maxPayload() {
        return maxPayload;
    }

    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        Objects.checkFromIndexSize(0, length, maxPayload);
        return first.trySend(tag, a, b, c, d, payload, offset, length);
    }

    @Override
    public List<Rail> rails() {
        return rails;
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
