package org.jmca.btl.tcp.connect;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jmca.btl.tcp.address.PeerAddress;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.JobMap;

/** Where the job's PEs listen. */
public record AddressBook(JobMap map, int myPe, List<Listener> listeners) {
    private static final String LISTENS = "btl.tcp.listens";
    private static final String ADDRESSES = "btl.tcp.addresses";

    public static void publish(Card card, List<Listener> listeners) {
        List<PeerAddress> addresses = new ArrayList<>();
        for (Listener listener : listeners) {
            addresses.add(listener.address());
        }
        card.setTrait(LISTENS, "1");
        card.setDetail(ADDRESSES, PeerAddress.encode(addresses));
    }

    /** Whether this is the number of another PE that has this transport. Any number is safe to ask for. */
    public boolean isPeer(int pe) {
        return pe >= 0 && pe < map.nPes() && pe != myPe && map.trait(pe, LISTENS) != null;
    }

    /** A peer's addresses, in the order to try them in. The launcher is asked for them on another thread. */
    public CompletableFuture<List<PeerAddress>> lookUp(int pe) {
        return map.detailAsync(pe, ADDRESSES)
                .thenApply(text -> PeerAddress.inOrder(
                        PeerAddress.decode(Objects.requireNonNull(text)),
                        listeners.stream().map(Listener::local).toList(),
                        map.hostOf(pe) == map.hostOf(myPe)));
    }

    /** The result of a look-up that is done, or its exception. */
    public static List<PeerAddress> resultOf(CompletableFuture<List<PeerAddress>> lookUp) {
        if (lookUp.isCompletedExceptionally() && lookUp.exceptionNow() instanceof RuntimeException cause) {
            throw cause;
        }
        return lookUp.join();
    }

    public String hostOf(int pe) {
        return map.hostName(pe);
    }
}
