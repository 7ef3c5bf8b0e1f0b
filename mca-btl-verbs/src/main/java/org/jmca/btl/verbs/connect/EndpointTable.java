package org.jmca.btl.verbs.connect;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jmca.btl.verbs.datapath.Connection;
import org.jmca.btl.verbs.datapath.VerbsRail;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.Context;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.sbgp.PortPair;
import org.jspecify.annotations.Nullable;

/** The peers that this PE has used or heard from. Any thread may use it. */
public final class EndpointTable {
    private final Job job;
    private final Heap heap;
    private final RailPlan plan;
    private final Settings settings;
    private final Connector connector;
    private final Consumer<Connection> connect;
    private final AtomicReferenceArray<@Nullable VerbsEndpoint> byPe;
    private final List<Connection> connections = new ArrayList<>();
    private boolean closed;

    public EndpointTable(
            Context context, RailPlan plan, Settings settings, Connector connector, Consumer<Connection> connect) {
        this.job = context.get(Job.class);
        this.heap = context.get(Heap.class);
        this.plan = plan;
        this.settings = settings;
        this.connector = connector;
        this.connect = connect;
        this.byPe = new AtomicReferenceArray<>(job.nPes());
    }

    /** Returns the endpoint of a PE that some rail reaches. */
    public synchronized VerbsEndpoint get(int pe) {
        VerbsEndpoint peer = byPe.get(pe);
        if (peer == null) {
            peer = create(pe);
            byPe.set(pe, peer);
            connections.addAll(peer.connections());
        }
        return peer;
    }

    private VerbsEndpoint create(int pe) {
        List<Connection> made = new ArrayList<>();
        List<Rail> rails = new ArrayList<>();
        for (PortPair pair : plan.to(pe)) {
            Connection connection = new Connection(pe, made.size(), pair, plan.port(pair), settings.credits(), connect);
            if (closed) {
                connection.close();
            }
            made.add(connection);
            rails.add(new VerbsRail(connection, job, heap, plan.expectsAtomics(connection), plan.speed(connection)));
        }
        return new VerbsEndpoint(
                made.getFirst(), List.copyOf(made), List.copyOf(rails), settings.maxPayload(), connector);
    }

    /** Looks up a {@link Connection#id}. It returns null for an unknown id, such as a corrupt message may carry. */
    @Nullable
    public Connection connection(int id) {
        VerbsEndpoint peer = Connection.peOf(id) < byPe.length() ? byPe.get(Connection.peOf(id)) : null;
        return peer != null && Connection.railOf(id) < peer.connections().size()
                ? peer.connections().get(Connection.railOf(id))
                : null;
    }

    public synchronized List<Connection> connections() {
        return List.copyOf(connections);
    }

    /** Closes every connection, those that are yet to be made too. Once it returns, no thread posts. */
    public synchronized void close() {
        closed = true;
        connections.forEach(Connection::close);
    }
}
