package org.jmca.spml.ikrit;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.component.Log;
import org.jmca.spi.btl.Rail;
import org.jspecify.annotations.Nullable;

/** Chooses the ways to each PE on first use, and finds them again for the answers that come back. */
final class Peers {
    private final Services services;
    private final RelayMap relays;
    private final AtomicReferenceArray<@Nullable Peer> peers;
    private final AtomicReferenceArray<@Nullable MessageLane> directLanes;
    private final AtomicReferenceArray<@Nullable RelayCredit> credits;

    Peers(Services services, RelayMap relays) {
        this.services = services;
        this.relays = relays;
        this.peers = new AtomicReferenceArray<>(services.job().nPes());
        this.directLanes = new AtomicReferenceArray<>(services.job().nPes());
        this.credits = new AtomicReferenceArray<>(services.job().nPes());
    }

    synchronized Peer get(int pe) {
        Peer peer = peers.get(pe);
        if (peer == null) {
            peer = create(pe);
            peers.set(pe, peer);
        }
        return peer;
    }

    synchronized MessageLane directLane(int pe) {
        MessageLane lane = directLanes.get(pe);
        if (lane == null) {
            lane = new MessageLane(services, pe, null);
            directLanes.set(pe, lane);
        }
        return lane;
    }

    /** The peer of that number, if this PE has used it. */
    @Nullable
    Peer find(int pe) {
        return peers.get(pe);
    }

    /** The lane that an answer from {@code source} about {@code farPe} belongs to, if any. */
    @Nullable
    MessageLane findLane(int source, long farPe) {
        if (farPe == Wire.DIRECT) {
            return directLanes.get(source);
        }
        Peer peer = farPe >= 0 && farPe < peers.length() ? peers.get((int) farPe) : null;
        if (peer == null) {
            return null;
        }
        MessageLane lane = peer.packedWriter().lane();
        return lane.isRelayed() && (source == farPe || source == lane.firstHop()) ? lane : null;
    }

    void onRelayCredit(int source, long passedOn) {
        RelayCredit credit = credits.get(source);
        if (credit == null || !credit.renew(passedOn)) {
            services.ignore(source, "a relay's credit");
        }
    }

    private Peer create(int pe) {
        int relay = relays.between(services.job().myPe(), pe);
        boolean relayed = relay != RelayMap.NONE;
        MessageLane direct = directLane(pe);
        var writer = new MessageWriter(services, relayed ? new MessageLane(services, pe, creditAt(relay)) : direct);
        var reader = new MessageReader(services, direct);
        List<Rail> rails = services.network().endpoint(pe).rails();
        if (services.log().enabled(Log.INFO)) {
            String way = rails.isEmpty() ? "active messages" : "RDMA on " + rails.size() + " rail(s)";
            String puts = relayed ? "; puts go through the relay PE " + relay : "";
            services.log().log(Log.INFO, "PE " + pe + " is reached by " + way + puts);
        }
        if (rails.isEmpty()) {
            return new Peer(pe, services, writer, reader, writer, reader);
        }
        var rdma = new Rdma(services, pe, rails);
        return new Peer(pe, services, relayed ? writer : rdma, rdma, writer, reader);
    }

    private RelayCredit creditAt(int relay) {
        RelayCredit credit = credits.get(relay);
        if (credit == null) {
            credit = new RelayCredit(relay, services.progress());
            credits.set(relay, credit);
        }
        return credit;
    }
}
