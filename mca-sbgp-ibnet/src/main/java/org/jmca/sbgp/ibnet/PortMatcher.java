package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/** Joins the ports of two PEs, each port in one pair at most. */
record PortMatcher(Settings settings) {
    /** A rail that is this many times slower than the best adds little, and is probably meant for management. */
    private static final int FAR_SLOWER = 4;

    private record Match(PortPair pair, RdmaPort.Link link, int speed) {}

    /**
     * The pairs as {@code local} sees them. Both PEs work them out from the lower one's side, and so agree.
     *
     * @param order how the local PE's number compares with the remote one's
     */
    List<PortPair> between(PortSet local, PortSet remote, int order) {
        if (order == 0) {
            return rails(local.usable.stream()
                    .map(port -> join(port, port, false))
                    .filter(Objects::nonNull)
                    .toList());
        }
        if (order < 0) {
            return fromLower(local, remote);
        }
        return fromLower(remote, local).stream()
                .map(pair -> new PortPair(pair.remote(), pair.local(), pair.method(), pair.mtu(), pair.partitionKey()))
                .toList();
    }

    /** Ports of one subnet are matched first, and then those that need a router. */
    private List<PortPair> fromLower(PortSet lower, PortSet higher) {
        List<Match> pairs = new ArrayList<>();
        List<UsablePort> ours = new ArrayList<>(lower.usable);
        List<UsablePort> theirs = new ArrayList<>(higher.usable);
        match(ours, theirs, false, pairs);
        if (settings.routed) {
            match(ours, theirs, true, pairs);
        }
        return rails(pairs);
    }

    /** The fastest pair comes first, and carries the messages. Others need its link layer and a comparable speed. */
    private static List<PortPair> rails(List<Match> matches) {
        List<Match> ranked = matches.stream()
                .sorted(Comparator.comparingInt(match -> -match.speed()))
                .toList();
        return ranked.stream()
                .filter(match -> match.link() == ranked.getFirst().link())
                .filter(match -> match.speed() == 0
                        || FAR_SLOWER * match.speed() > ranked.getFirst().speed())
                .map(Match::pair)
                .toList();
    }

    private void match(List<UsablePort> ours, List<UsablePort> theirs, boolean routed, List<Match> pairs) {
        for (UsablePort our : List.copyOf(ours)) {
            for (UsablePort their : theirs) {
                Match pair = join(our, their, routed);
                if (pair != null) {
                    pairs.add(pair);
                    ours.remove(our);
                    theirs.remove(their);
                    break;
                }
            }
        }
    }

    private @Nullable Match join(UsablePort our, UsablePort their, boolean routed) {
        String method = bestMethod(our.description(), their.description());
        if (method == null
                || !our.network(routed).equals(their.network(routed))
                || !(our.isFullMember() || their.isFullMember())) {
            return null;
        }
        int mtu = Math.min(our.description().mtu(), their.description().mtu());
        int partition = our.description().partitionKeys().isEmpty()
                        || their.description().partitionKeys().isEmpty()
                ? 0
                : our.partition();
        var pair = new PortPair(our.position(), their.position(), method, Math.min(mtu, settings.mtu), partition);
        return new Match(
                pair,
                our.description().link(),
                Math.min(our.description().speed(), their.description().speed()));
    }

    /** Of the methods that both have, the one with the highest priority on either side. */
    private static @Nullable String bestMethod(RdmaPort our, RdmaPort their) {
        String best = null;
        int bestPriority = 0;
        for (RdmaPort.Method ours : our.methods()) {
            for (RdmaPort.Method theirs : their.methods()) {
                int priority = Math.max(ours.priority(), theirs.priority());
                if (ours.name().equals(theirs.name()) && (best == null || priority > bestPriority)) {
                    best = ours.name();
                    bestPriority = priority;
                }
            }
        }
        return best;
    }
}
