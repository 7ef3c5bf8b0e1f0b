package org.jmca.core.team;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jmca.core.collective.Operation;
import org.jmca.core.os.ProcessLimits;
import org.jmca.core.os.TeamLimits;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pmi.Attendance;
import org.jspecify.annotations.Nullable;

/** A PE's teams, and the exchanges by which all PEs open and close together. */
public final class Teams {
    private static final long WORLD = 0;
    private static final long HOST = 1;
    private static final long CLOSING = 2;
    private static final int LISTED_PES = 6;
    private static final long ANNOUNCE_AFTER_NANOS = 100_000_000;

    private final TeamServices services;
    private final Set<TeamEngine> open = ConcurrentHashMap.newKeySet();
    private final TeamLimits limits = new TeamLimits(new ProcessLimits(Path.of("/")));
    private final AtomicLong ids;
    private final TeamEngine world;
    private final TeamEngine host;

    /** Closing has a team of its own, since another thread may be in a collective on the world. */
    private final Exchange closing;

    private volatile boolean closed;

    public Teams(TeamServices services, JobMap map) {
        this.services = services;
        int myPe = services.job().myPe();
        this.ids = new AtomicLong((myPe + 1L) << Integer.SIZE);
        List<Integer> all = IntStream.range(0, map.nPes()).boxed().toList();
        List<Integer> near =
                all.stream().filter(pe -> map.hostOf(pe) == map.hostOf(myPe)).toList();
        world = create(WORLD, "the world", all);
        host = create(HOST, "the team of host " + map.hostName(myPe), near);
        closing = new Exchange(services, CLOSING, "the world", world.pes());
    }

    public TeamEngine world() {
        return world;
    }

    public TeamEngine host() {
        return host;
    }

    public Hierarchy worldHierarchy() {
        return services.hierarchyOf(world.pes());
    }

    /** How far this PE has come in each team, those that it has lately closed too. For any thread. */
    public List<Attendance> attendance() {
        List<Attendance> teams = new ArrayList<>();
        open.forEach(team -> teams.add(team.exchange.attendance()));
        teams.add(closing.attendance());
        teams.addAll(services.departures().closedTeams());
        return teams;
    }

    /** At how many collectives this PE has arrived, by the number that a profile has for each team. For any thread. */
    public Map<Long, Long> reached() {
        Map<Long, Long> reached = new HashMap<>();
        Stream.concat(open.stream().map(team -> team.exchange), Stream.of(closing))
                .forEach(each -> reached.put(each.profile.team, each.begun()));
        services.departures().addClosedTeams(reached);
        return reached;
    }

    /** Returns when every PE has composed its stack. */
    public void meet() {
        world.data().sync(CallKind.INIT.signature(), 0);
    }

    /** Waits for every team's async collectives. */
    public void drain() {
        for (TeamEngine team : open) {
            team.async.drain();
        }
    }

    /**
     * Returns when every PE has come here. If that takes a while, members that wait elsewhere are told.
     *
     * @param meanwhile runs on each turn of the wait, and is given the {@link System#nanoTime} at which that began
     */
    public void meetToClose(LongConsumer meanwhile) {
        closing.begin(CallKind.CLOSE.signature(), 0, Operation.OVERLAY);
        closing.profile.enter();
        try {
            awaitOthersToClose(meanwhile);
        } finally {
            closing.profile.leave();
        }
    }

    private void awaitOthersToClose(LongConsumer meanwhile) {
        Step step = closing.start(null);
        long start = System.nanoTime();
        boolean announced = false;
        for (long wait = Progress.START; step.advance() != Step.State.DONE; ) {
            if (!announced && System.nanoTime() - start > ANNOUNCE_AFTER_NANOS) {
                announced = true;
                services.departures()
                        .announce(open.stream().map(team -> team.exchange).toList());
            }
            if (announced) {
                services.departures().announceAbandoned();
            }
            meanwhile.accept(start);
            wait = services.progress().idle(wait, "the other PEs to close");
        }
        services.progress().flush();
        closing.end(null);
    }

    /** Returns when every PE has left {@link #meetToClose}, and so none minds a peer that goes away. */
    public void part() {
        closing.begin(CallKind.CLOSE.signature(), 1, Operation.OVERLAY);
        closing.run();
    }

    /** Frees the groups that are between steps. The components free the rest when they end. */
    public void close() {
        closed = true;
        for (TeamEngine team : open) {
            team.close();
        }
        closing.close();
    }

    /** The name of a team with that id and member, if this PE has yet to start its collective of that number. */
    public @Nullable String nameIfBehind(long teamId, long collective, int member) {
        for (TeamEngine team : open) {
            if (team.id() == teamId && team.pes().contains(member) && team.isBehind(collective)) {
                return team.name();
            }
        }
        return null;
    }

    /** Why this PE has no room for another team, or null if it has. */
    @Nullable
    String objection() {
        String objection = limits.objection(
                () -> open.stream().filter(team -> team.exchange.isUnused()).count());
        return objection == null
                ? null
                : "cannot make another team: PE " + services.job().myPe() + " has " + open.size() + " open and "
                        + objection + ", or close() the teams that are no longer needed";
    }

    /** An id that no other PE ever proposes. */
    long nextId() {
        return ids.getAndIncrement();
    }

    TeamEngine create(long id, List<Integer> pes) {
        String listed = pes.subList(0, Math.min(LISTED_PES, pes.size())).toString();
        String rest = pes.size() > LISTED_PES ? " and " + (pes.size() - LISTED_PES) + " more" : "";
        return create(id, "the team of PEs " + listed.substring(1, listed.length() - 1) + rest, pes);
    }

    void forget(TeamEngine team) {
        open.remove(team);
        services.departures().closed(team.exchange, closed);
    }

    private TeamEngine create(long id, String name, List<Integer> pes) {
        TeamEngine team = new TeamEngine(this, services, id, name, pes);
        open.add(team);
        services.departures().opened(id);
        return team;
    }
}
