package org.jmca.core.team;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.core.progress.Ending;
import org.jmca.core.progress.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;

/**
 * Finds a PE that closes while others are in a collective, on any team. A PE whose {@code close} has to wait tells its
 * successor in each team how many collectives it took part in. Some waiting member always follows a closing one.
 */
public final class Departures {
    /** Closed teams count too, since try-with-resources closes a team before the Shmem. */
    private static final int CLOSED_TEAMS_KEPT = 256;

    private final JobState job;
    private final Channel channel;
    private final Map<Long, Departure> heard = new ConcurrentHashMap<>();
    private final Deque<Farewell> closedTeams = new ArrayDeque<>();
    private volatile boolean any;

    private record Departure(int pe, long collectives) {}

    private record Farewell(int successor, long teamId, long collectives) {}

    public Departures(JobState job, Network network) {
        this.job = job;
        this.channel = network.channel("core.departures", (source, _, teamId, collectives, _, _, _, _, _) -> {
            heard.put(teamId, new Departure(source, collectives));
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

    void check(Exchange waiting) {
        if (any) {
            Departure departure = heard.get(waiting.teamId);
            if (departure != null && departure.collectives() <= waiting.sequence()) {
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
        if (farewell.successor() != job.myPe()) {
            channel.post(farewell.successor(), 0, farewell.teamId(), farewell.collectives(), 0, 0);
        }
    }
}
