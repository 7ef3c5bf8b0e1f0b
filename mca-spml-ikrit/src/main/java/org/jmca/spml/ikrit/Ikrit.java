package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Region;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spi.spml.ByteMessages;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jmca.spml.ikrit.relay.Relays;
import org.jmca.spml.ikrit.rma.GetReplies;
import org.jmca.spml.ikrit.rma.IndexedTarget;
import org.jmca.spml.ikrit.rma.IndexedTransfers;
import org.jmca.spml.ikrit.rma.MappedRoute;
import org.jmca.spml.ikrit.rma.MessageReader;
import org.jmca.spml.ikrit.rma.MessageWriter;
import org.jmca.spml.ikrit.rma.PutPath;
import org.jmca.spml.ikrit.rma.RailTransfers;
import org.jmca.spml.ikrit.rma.RemoteRoute;
import org.jmca.spml.ikrit.rma.RmaServices;
import org.jmca.spml.ikrit.rma.RmaTarget;
import org.jmca.spml.ikrit.rma.Wire;
import org.jspecify.annotations.Nullable;

/** The module: chooses the way to each PE, and hands each arriving message of {@link Wire} to the part that it is for. */
final class Ikrit implements Transfers, Receiver {
    private final Ordering root;
    private final RmaServices services;
    private final boolean tracing;
    private final RmaTarget target;
    private final IndexedTarget indexedTarget;
    private final GetReplies replies;
    private final Relays relays;
    private final ByteMessages messages;
    private final long longestMessage;
    private final PeerTable<List<Rail>> rails;

    Ikrit(Context context, Settings settings) {
        this.root = context.get(Ordering.class);
        this.services = RmaServices.of(context, this, settings.pools());
        this.tracing = context.log().enabled(Log.TRACE);
        this.target = new RmaTarget(services);
        this.indexedTarget = new IndexedTarget(services);
        this.replies = new GetReplies(services);
        this.relays = new Relays(services, target, context.get(JobMap.class), settings.relays());
        this.messages = context.get(ByteMessages.Factory.class)
                .open(
                        "spml_ikrit_message_buffer",
                        settings.messages().buffer(),
                        settings.messages().deadlockTimeout());
        this.longestMessage = settings.messages().longest();
        this.rails = new PeerTable<>(services.job().nPes(), this::findRails);
    }

    @Override
    public boolean takesOrdering() {
        return true;
    }

    @Override
    public Route route(int pe, Region region) {
        return route(pe, region, root);
    }

    @Override
    public Route route(int pe, Region region, Ordering ordering) {
        if (pe == services.job().myPe()) {
            return new MappedRoute(region.local());
        }
        if (services.network().endpoint(pe).isMapped()) {
            return new MappedRoute(region.within(services.network().map(pe, region.segment())));
        }
        Lane direct = services.lanes().messages(ordering, pe);
        MessageWriter relayed = relays.writerTo(pe, ordering);
        MessageWriter writer =
                relayed != null ? relayed : new MessageWriter(services, PutPath.direct(services, pe), direct);
        MessageReader reader = new MessageReader(services, replies, pe, direct);
        List<Rail> found = rails.get(pe);
        RailTransfers rdma = found.isEmpty() ? null : new RailTransfers(services, ordering, pe, found);
        return new RemoteRoute(
                pe,
                Heap.locationOf(region.segment(), region.offset()),
                rdma == null || relayed != null ? writer : rdma,
                rdma == null ? reader : rdma,
                writer,
                reader,
                new IndexedTransfers(services, replies, pe, direct),
                ordering,
                services.progress());
    }

    private List<Rail> findRails(int pe) {
        List<Rail> found = services.network().endpoint(pe).rails();
        if (services.log().enabled(Log.INFO)) {
            String way = found.isEmpty() ? "active messages" : "RDMA on " + found.size() + " rail(s)";
            services.log().log(Log.INFO, "PE " + pe + " is reached by " + way + relays.describe(pe));
        }
        return found;
    }

    @Override
    public void fence() {
        root.fence();
    }

    @Override
    public void quiet() {
        root.quiet();
    }

    @Override
    public void send(int pe, byte[] payload) {
        if (payload.length > longestMessage) {
            throw new IllegalArgumentException("a message of " + payload.length + " bytes is longer than the limit of "
                    + longestMessage + "; raise spml_ikrit_max_message, or use Team.send, which has no limit");
        }
        messages.send(pe, payload);
    }

    @Override
    public @Nullable Delivery receive(int pe, long timeoutNanos) {
        return messages.receive(pe, timeoutNanos);
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (tracing) {
            services.log().log(Log.TRACE, "from PE " + source + ": " + Wire.dump(kind, a, b, c, d, length));
        }
        switch (kind) {
            case Wire.PUT, Wire.PUT_VALUE ->
                target.accept(source, services.job().myPe(), kind, b, c, d, buffer, at, length);
            case Wire.GET -> target.onGet(source, a, b, c, d);
            case Wire.GET_VALUE -> target.onGetValue(source, a, b, d);
            case Wire.GATHER -> indexedTarget.onGather(source, a, b, d, buffer, at, length);
            case Wire.SCATTER -> indexedTarget.onScatter(source, b, d, buffer, at, length);
            case Wire.DATA, Wire.VALUE, Wire.GET_REFUSED -> replies.onReply(source, kind, a, b, buffer, at, length);
            case Wire.RELAY_CREDIT -> relays.onCredit(source, a);
            default -> relays.onRelayed(source, kind, a, b, c, d, buffer, at, length);
        }
    }
}
