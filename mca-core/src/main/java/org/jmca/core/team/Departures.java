package org.jmca.core.team;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;

/**
 * Finds a PE that closes while others are in a collective, on any team. A PE whose {@code close} has to wait tells its
 * successor in each team how many collectives it took part in. Some waiting member always follows a closing one.
 * Where {@code close} has cut another thread's collective short, some members may yet finish it, so all are told.
 */
public final class Departures {
    /** Closed teams count too, since try-with-resources closes a team before the Shmem. */
    private static final int CLOSED_TEAMS_KEPT = 256;

    private final JobState job;
    private final Channel channel;
    private final Map<Long, Departure> heard = new ConcurrentHashMap<>();
    private final Deque<Farewell> closedTeams = new ArrayDeque<>();
    private final Queue<Farewell> abandoned = new ConcurrentLinkedQueue<>();
    private volatile boolean any;

    private record Departure(int pe, long collectives) {
        Departure earlier(Departure other) {
            return collectives <= other.collectives ? this : other;
        }
    }

    private record Farewell(int to, long teamId, long collectives) {}

    public Departures(JobState job, Network network) {
        this.job = job;
        this.channel = network.channel("core.departures", (source, _, teamId, collectives, _, _, _, _, _) -> {
            heard.merge(teamId, new Departure(source, collectives), Departure::earlier);
            any = true;
        });
    }

    synchronized void remember(Exchange closedTeam) {
        closedTeams.add(farewell(closedTeam));
        if (closedTeams.size() > CLOSED_TEAMS_KEPT) {
            closedTeams.remove();
        }
    }

    synchronized void announce(Iterable<Exchange> openTeams) {
        closedTeams.forEach(this::send);
        for (Exchange team : openTeams) {
            send(farewell(team));
        }
    }

    /** Notes that this PE has left the team's collective of that number half way. */
    void abandon(Exchange team, long collective) {
        for (int pe : team.pes) {
            abandoned.add(new Farewell(pe, team.teamId, collective));
        }
    }

    /** Call it again and again: a thread may take a while to find the PE closed. */
    void announceAbandoned() {
        for (Farewell farewell; (farewell = abandoned.poll()) != null; ) {
            send(farewell);
        }
    }

    void check(Exchange waiting, long collective) {
        if (any) {
            Departure departure = heard.get(waiting.teamKey);
            if (departure != null && departure.collectives() <= collective) {
                String message = waiting.mismatch(job.myPe(), waiting.call(), departure.pe(), "close()");
                job.end(Ending.deadlock(job.myPe(), message));
                job.check();
            }
        }
    }

    private static Farewell farewell(Exchange team) {
        return new Farewell(team.pes.get((team.rank + 1) % team.size), team.teamId, team.sequence());
    }

    private void send(Farewell farewell) {
        if (farewell.to() != job.myPe()) {
            channel.post(farewell.to(), 0, farewell.teamId(), farewell.collectives(), 0, 0);
        }
    }
}
