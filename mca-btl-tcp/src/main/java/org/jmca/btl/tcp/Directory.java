package org.jmca.btl.tcp;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.JobMap;

/** Where the job's PEs listen. */
final class Directory {
    private static final String LISTENS = "btl.tcp.listens";
    private static final String ADDRESSES = "btl.tcp.addresses";

    private final JobMap map;
    private final int myPe;
    private final List<Listener> listeners;

    Directory(JobMap map, int myPe, List<Listener> listeners) {
        this.map = map;
        this.myPe = myPe;
        this.listeners = listeners;
    }

    static void publish(Card card, List<Listener> listeners) {
        List<PeerAddress> addresses = new ArrayList<>();
        for (Listener listener : listeners) {
            addresses.add(listener.address());
        }
        card.setTrait(LISTENS, "1");
        card.setDetail(ADDRESSES, PeerAddress.encode(addresses));
    }

    /** Whether this is the number of another PE that has this transport. Any number is safe to ask for. */
    boolean isPeer(int pe) {
        return pe >= 0 && pe < map.nPes() && pe != myPe && map.trait(pe, LISTENS) != null;
    }

    /** A peer's addresses, in the order to try them in. */
    List<PeerAddress> addressesOf(int pe) {
        return PeerAddress.inOrder(
                PeerAddress.decode(Objects.requireNonNull(map.detail(pe, ADDRESSES))),
                listeners.stream().map(Listener::local).toList(),
                map.hostOf(pe) == map.hostOf(myPe));
    }

    String hostOf(int pe) {
        return map.hostName(pe);
    }
}
