package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Records a tally as it stands, with the calls that have not returned. */
final class Snapshot {
    private static final int MOST_PEERS_PER_SITE = 8;
    private static final int LONGEST_ENDING = 1000;

    /** A pid would not do: containers have the same ones. */
    private static final long JVM = ThreadLocalRandom.current().nextLong();

    private final Tally tally;
    private final long now = System.nanoTime();
    private int site;

    private Snapshot(Tally tally) {
        this.tally = tally;
    }

    static void recordAll(Tally tally, Identity identity, boolean last, boolean closed) {
        synchronized (tally) {
            Snapshot snapshot = new Snapshot(tally);
            Map<Long, Long> reached = identity.reached().get();
            snapshot.sitesAndTimeline(reached);
            snapshot.traffic();
            reached.forEach(snapshot::membership);
            snapshot.summary(identity, last, closed);
        }
    }

    static void recordTraffic(Tally tally) {
        new Snapshot(tally).traffic();
    }

    private void sitesAndTimeline(Map<Long, Long> reached) {
        List<Call> unfinished = new ArrayList<>(tally.waiters.unfinished());
        unfinished.addAll(tally.callsInProgress());
        tally.asyncCollectives.arrivals.forEach(this::arrival); // They precede the first site, and so belong to none.
        for (Stratum stratum : tally.strata) {
            stratum.totals().forEach(total -> ended(stratum.activity, total));
        }
        Timeline timeline = tally.timeline.copy();
        for (Call call : unfinished) {
            call.addTo(timeline, now);
            unfinished(call, call.nanosUntil(now), reached);
        }
        for (Activity activity : Activity.values()) {
            intervals(timeline, activity);
        }
    }

    private void ended(Activity activity, Stratum.Total total) {
        TotalEvent.SiteTotal event = nextSite(activity, total.place());
        event.calls = total.calls();
        event.bytes = total.bytes();
        event.waited = total.nanos();
        event.estimated = total.estimated();
        commit(event);
        total.site().arrivals.forEach(this::arrival);
        Site.Stall stall = total.site().stall;
        if (stall != null) {
            stall(stall.team(), stall.sequence(), stall.nanos());
        }
        total.site().peerNanos.entrySet().stream()
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .limit(MOST_PEERS_PER_SITE)
                .forEach(peer -> peer(peer.getKey(), peer.getValue()));
    }

    private void unfinished(Call call, long nanos, Map<Long, Long> reached) {
        TotalEvent.SiteTotal event = nextSite(call.activity, placeOf(call));
        event.calls = 1;
        event.bytes = call.bytes;
        event.waited = nanos;
        event.unfinished = true;
        commit(event);
        if (call.teamId != Call.NO_TEAM) {
            stall(call.teamId, reached.getOrDefault(call.teamId, 0L) - 1, nanos);
        } else if (call.activity == Activity.MESSAGE && call.peer != Call.NOBODY) {
            peer(call.peer, nanos);
        }
    }

    private Place placeOf(Call unfinished) {
        List<StackTraceElement> stack = ThreadUsage.stackOf(unfinished.thread);
        Place place = tally.places.find(stack.iterator());
        return unfinished.inProgress ? place : tally.places.findBlocked(stack).orElse(place);
    }

    private TotalEvent.SiteTotal nextSite(Activity activity, Place place) {
        TotalEvent.SiteTotal event = new TotalEvent.SiteTotal();
        event.site = ++site;
        event.activity = activity.label();
        event.call = place.call();
        event.method = place.method();
        event.line = place.line();
        return event;
    }

    private void arrival(Arrival arrival) {
        TotalEvent.SiteArrival event = new TotalEvent.SiteArrival();
        event.site = site;
        event.team = arrival.team();
        event.sequence = arrival.sequence();
        event.members = arrival.members();
        event.inside = arrival.nanos();
        commit(event);
    }

    private void stall(long team, long sequence, long nanos) {
        TotalEvent.SiteStall event = new TotalEvent.SiteStall();
        event.site = site;
        event.team = team;
        event.sequence = sequence;
        event.waited = nanos;
        commit(event);
    }

    private void membership(long team, long reached) {
        TotalEvent.Membership event = new TotalEvent.Membership();
        event.team = team;
        event.reached = reached;
        commit(event);
    }

    private void peer(int pe, long nanos) {
        TotalEvent.SitePeer event = new TotalEvent.SitePeer();
        event.site = site;
        event.peer = pe;
        event.waited = nanos;
        commit(event);
    }

    private void intervals(Timeline timeline, Activity activity) {
        for (int interval = 0; interval < Timeline.INTERVALS; interval++) {
            if (timeline.nanos(activity, interval) > 0) {
                TotalEvent.Interval event = new TotalEvent.Interval();
                event.activity = activity.label();
                event.length = timeline.intervalNanos();
                event.offset = interval * event.length;
                event.waited = timeline.nanos(activity, interval);
                commit(event);
            }
        }
    }

    private void traffic() {
        Traffic traffic = tally.traffic;
        for (int peer = 0; peer < traffic.operations.length(); peer++) {
            if (traffic.operations.get(peer) > 0) {
                TotalEvent.PeerTraffic event = new TotalEvent.PeerTraffic();
                event.peer = peer;
                event.operations = traffic.operations.get(peer);
                event.sent = traffic.sentBytes.get(peer);
                event.fetched = traffic.fetchedBytes.get(peer);
                commit(event);
            }
        }
    }

    private void summary(Identity identity, boolean last, boolean closed) {
        TotalEvent.Summary event = new TotalEvent.Summary();
        event.pes = identity.job().nPes();
        event.host = identity.host();
        event.jvm = JVM;
        event.since = tally.since;
        event.missingOption = tally.waiters.missingOption();
        event.last = last;
        event.closed = closed;
        String ending = identity.ending().get();
        event.ending = ending.length() > LONGEST_ENDING ? ending.substring(0, LONGEST_ENDING) + "..." : ending;
        commit(event);
    }

    private void commit(TotalEvent event) {
        event.until = now - tally.origin;
        event.commitFor(tally);
    }
}
