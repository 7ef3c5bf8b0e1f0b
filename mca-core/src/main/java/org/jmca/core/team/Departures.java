package org.jmca.core.team;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.pmi.Attendance;
import org.jspecify.annotations.Nullable;

/**
 * Finds a PE that closes while others are in a collective, on any team. A PE whose {@code close} has to wait tells its
 * successor in each team how many collectives it took part in. That is enough, since in a ring of closing and waiting
 * members some waiting one comes right after a closing one. Where {@code close} has cut another thread's collective
 * short, the successor may yet finish that collective, so all members are told.
 *
 * <p>Closed teams count too, since try-with-resources closes a team before the Shmem. A PE keeps the counts of the last
 * few, and sends older ones ahead. A successor keeps a count only while it has that team open, so memory stays bounded.
 */
public final class Departures {
    private static final int CLOSED_TEAMS_KEPT = 256;

    /** The kinds of message. A count that was sent ahead means nothing until its sender is closing. */
    private static final int CLOSING = 0;

    private static final int AHEAD = 1;

    /** The id of no team, for a message that only says that its sender is closing. */
    private static final long NO_TEAM = -1;

    private final JobState job;
    private final Channel channel;
    private final Set<Integer> closing = ConcurrentHashMap.newKeySet();
    private final Queue<Notice> abandoned = new ConcurrentLinkedQueue<>();
    private volatile boolean anyClosing;

    // This object's monitor guards the rest. Nothing is sent under it, since progress context takes it too.
    private final Map<Long, List<Departure>> heard = new HashMap<>();
    private final Set<Long> openTeams = new HashSet<>();
    private final Deque<ClosedTeam> closedTeams = new ArrayDeque<>();
    private final Set<Integer> toldAhead = new HashSet<>();

    /**
     * For each split under way, the counts heard meanwhile for unknown teams: one may be for the team that it makes.
     */
    private final List<Map<Long, List<Departure>>> splits = new ArrayList<>();

    private record Departure(int pe, long collectives) {}

    private record Notice(int to, long teamId, long collectives) {}

    private record ClosedTeam(Notice notice, long profileNumber) {}

    public Departures(JobState job, Network network) {
        this.job = job;
        this.channel = network.channel("core.departures", (source, kind, teamId, collectives, _, _, _, _, _) -> {
            hear(teamId, new Departure(source, collectives));
            if (kind == CLOSING) {
                closing.add(source);
                anyClosing = true;
            }
        });
    }

    synchronized void opened(long teamId) {
        openTeams.add(teamId);
        for (Map<Long, List<Departure>> early : splits) {
            List<Departure> known = early.remove(teamId);
            if (known != null) {
                heard.merge(teamId, known, (one, other) -> one.size() > other.size() ? one : other);
            }
        }
    }

    /** Runs code that makes a team, which a quicker member may have closed already by the time that it returns. */
    @SuppressWarnings("ReferenceEquality") // The maps of two splits may be equal.
    <T> T splitting(Supplier<T> split) {
        Map<Long, List<Departure>> early = new HashMap<>();
        synchronized (this) {
            splits.add(early);
        }
        try {
            return split.get();
        } finally {
            synchronized (this) {
                splits.removeIf(other -> other == early);
            }
        }
    }

    void closed(Exchange team, boolean stackClosed) {
        Notice oldest = null;
        synchronized (this) {
            openTeams.remove(team.teamId);
            heard.remove(team.teamId);
            if (team.size > 1) {
                closedTeams.add(new ClosedTeam(noticeOf(team), team.profile.team));
            }
            if (closedTeams.size() > CLOSED_TEAMS_KEPT) {
                oldest = closedTeams.remove().notice();
                toldAhead.add(oldest.to());
            }
        }
        if (oldest != null && !stackClosed) {
            send(AHEAD, oldest);
        }
    }

    void announce(Iterable<Exchange> teams) {
        List<Notice> notices = new ArrayList<>();
        synchronized (this) {
            closedTeams.forEach(team -> notices.add(team.notice()));
            toldAhead.forEach(pe -> notices.add(new Notice(pe, NO_TEAM, 0)));
        }
        teams.forEach(team -> notices.add(noticeOf(team)));
        notices.forEach(notice -> send(CLOSING, notice));
    }

    /** How far this PE came in the last {@link #CLOSED_TEAMS_KEPT} teams that it has closed. */
    synchronized List<Attendance> closedTeams() {
        return closedTeams.stream()
                .map(ClosedTeam::notice)
                .map(team -> Attendance.idle(team.teamId(), team.collectives()))
                .toList();
    }

    /** The same for {@link Teams#reached}. */
    synchronized void addClosedTeams(Map<Long, Long> reached) {
        closedTeams.forEach(
                team -> reached.put(team.profileNumber(), team.notice().collectives()));
    }

    /** Notes that this PE has left the team's collective of that number half way. */
    void abandon(Exchange team, long collective) {
        for (int pe : team.pes) {
            abandoned.add(new Notice(pe, team.teamId, collective));
        }
    }

    /** Call it again and again: a thread may take a while to find the PE closed. */
    void announceAbandoned() {
        for (Notice notice; (notice = abandoned.poll()) != null; ) {
            send(CLOSING, notice);
        }
    }

    void check(Exchange waiting, long collective) {
        Departure departure = anyClosing ? missing(waiting.teamKey, collective) : null;
        if (departure != null) {
            String message = waiting.mismatch(job.myPe(), waiting.call(), departure.pe(), "close()");
            job.end(Ending.deadlock(job.myPe(), message));
            job.check();
        }
    }

    /** A closing member that has not taken part in the collective of that number, if one is known. */
    private synchronized @Nullable Departure missing(Long teamId, long collective) {
        List<Departure> known = heard.getOrDefault(teamId, List.of());
        for (int i = 0; i < known.size(); i++) {
            Departure departure = known.get(i);
            if (departure.collectives() <= collective && closing.contains(departure.pe())) {
                return departure;
            }
        }
        return null;
    }

    private synchronized void hear(long teamId, Departure departure) {
        for (Map<Long, List<Departure>> known : openTeams.contains(teamId) ? List.of(heard) : splits) {
            known.computeIfAbsent(teamId, _ -> new ArrayList<>()).add(departure);
        }
    }

    private static Notice noticeOf(Exchange team) {
        return new Notice(team.pes.get((team.rank + 1) % team.size), team.teamId, team.sequence());
    }

    private void send(int kind, Notice notice) {
        if (notice.to() != job.myPe()) {
            channel.post(notice.to(), kind, notice.teamId(), notice.collectives(), 0, 0);
        }
    }
}
