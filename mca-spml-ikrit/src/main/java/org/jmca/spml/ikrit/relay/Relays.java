package org.jmca.spml.ikrit.relay;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spml.ikrit.rma.MessageWriter;
import org.jmca.spml.ikrit.rma.PutPath;
import org.jmca.spml.ikrit.rma.RmaServices;
import org.jmca.spml.ikrit.rma.RmaTarget;
import org.jmca.spml.ikrit.rma.Wire;
import org.jspecify.annotations.Nullable;

/** A PE's three parts in relaying: as the origin of puts, as their {@link Relay}, and as their final target. */
public final class Relays {
    /** The most bytes that a relay holds for one origin. */
    public static final int WINDOW = 1 << 20;

    /** The longest relayed payload, and the amount after which a relay returns credit. */
    static final int MAX_PIECE = WINDOW / 4;

    private final RmaServices services;
    private final RmaTarget target;
    private final int myPe;
    private final RelayMap map;
    private final PeerTable<CreditWindow> credits;
    private final @Nullable Relay relay;

    public Relays(RmaServices services, RmaTarget target, JobMap hosts, int relaysPerHost) {
        this.services = services;
        this.target = target;
        this.myPe = services.job().myPe();
        this.map = new RelayMap(hosts, relaysPerHost);
        this.credits = new PeerTable<>(hosts.nPes(), _ -> new CreditWindow(WINDOW));
        this.relay = relaysPerHost > 0 ? new Relay(services, target) : null;
        if (relay != null) {
            services.progress().addTask(relay);
        }
    }

    /** Returns the writer of puts to a PE through its relay, or null if they go straight there. */
    public @Nullable MessageWriter writerTo(int pe, Ordering ordering) {
        int firstHop = map.between(myPe, pe);
        if (firstHop == RelayMap.NONE) {
            return null;
        }
        CreditWindow credit = credits.get(firstHop);
        PutPath path = PutPath.relayed(services, pe, firstHop, MAX_PIECE, credit);
        Lanes.Marker marker = (laneId, ticket) -> path.send(Wire.MARK, laneId, ticket, 0, MemorySegment.NULL, 0, 0);
        // There is one window for each relay, so it can stand for the path through that relay.
        return new MessageWriter(services, path, services.lanes().forwarded(ordering, pe, credit, marker));
    }

    /** A clause for the log about a PE's relay, or nothing. */
    public String describe(int pe) {
        int firstHop = map.between(myPe, pe);
        return firstHop == RelayMap.NONE ? "" : "; puts go through the relay PE " + firstHop;
    }

    public void onCredit(int source, long passedOn) {
        CreditWindow credit = credits.find(source);
        if (credit == null || !credit.renew(passedOn)) {
            services.ignore(source, "a relay's credit");
        }
    }

    /** Takes a message on either leg of a relayed path, and refuses any other kind. */
    public void onRelayed(
            int source, int kind, long farPe, long b, long c, long d, MemorySegment data, long at, int length) {
        int plain = kind % Wire.TO_RELAY;
        int leg = kind - plain;
        if (leg == Wire.TO_RELAY && plain <= Wire.MARK) {
            if (relay == null || map.between(source, farPe) != myPe) {
                target.refuse(source, myPe, Wire.BAD_RELAY);
            } else {
                relay.pass(source, (int) farPe, plain, b, c, d, data, at, length);
            }
        } else if (leg != Wire.FROM_RELAY || plain > Wire.REFUSED) {
            target.refuse(source, myPe, Wire.BAD_KIND);
        } else if (map.between(farPe, myPe) != source) {
            target.refuse(source, myPe, Wire.BAD_RELAY);
        } else if (plain == Wire.REFUSED) {
            target.refuse((int) farPe, myPe, b);
        } else {
            target.accept((int) farPe, myPe, plain, b, c, d, data, at, length);
        }
    }
}
