package org.jmca.btl.verbs;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;

/** The way to one PE. Messages take its first link alone, which keeps them in order. */
final class Peer implements Endpoint {
    final List<Link> links;

    private final List<Rail> rails;
    private final Connector connector;
    private final Link first;
    private final int maxPayload;

    Peer(List<Link> links, List<Rail> rails, int maxPayload, Connector connector) {
        this.connector = connector;
        this.links = List.copyOf(links);
        this.rails = List.copyOf(rails);
        this.first = links.getFirst();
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
