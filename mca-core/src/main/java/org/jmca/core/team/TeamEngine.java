package org.jmca.core.team;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.spi.job.Job;
import org.jspecify.annotations.Nullable;

/** This PE's end of one team: its members, and whose turn it is to start a collective. */
public final class TeamEngine {
    private static final int FREE = 0;
    private static final int BUSY = 1;
    private static final int CLOSED = 2;

    final Exchange exchange;
    final AsyncQueue async;
    private final Teams teams;
    private final Job job;
    private final Reductions reductions;
    private final DataCollectives data;
    private final UnevenCollectives uneven;
    private final ObjectCollectives objects;

    private final AtomicInteger state = new AtomicInteger();
    private final Turn turn = new Turn();
    private volatile boolean closed;

    /** The team's turn to run a collective. Closing it does {@link #leave}. */
    public final class Turn implements AutoCloseable {
        @Override
        public void close() {
            leave();
        }
    }

    TeamEngine(Teams teams, TeamServices services, long id, String name, List<Integer> pes) {
        this.teams = teams;
        this.job = services.job();
        this.exchange = new Exchange(services, id, name, pes);
        this.reductions = new Reductions(exchange);
        this.data = new DataCollectives(exchange);
        this.uneven = new UnevenCollectives(exchange, data, reductions);
        this.objects = new ObjectCollectives(exchange, data, reductions, uneven);
        this.async = new AsyncQueue(exchange);
    }

    /** The same on all members, and on no other team that any of them is in. */
    public long id() {
        return exchange.teamId;
    }

    public int rank() {
        return exchange.rank;
    }

    public List<Integer> pes() {
        return exchange.pes;
    }

    public String name() {
        return exchange.teamName;
    }

    public TeamProfile profile() {
        return exchange.profile;
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public Reductions reductions() {
        return reductions;
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public DataCollectives data() {
        return data;
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public UnevenCollectives uneven() {
        return uneven;
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public ObjectCollectives objects() {
        return objects;
    }

    /** Takes the turn for a blocking collective, after the async ones before it. */
    public Turn enter() {
        exchange.services.guard().checkMayStart();
        enterToFinish();
        return turn;
    }

    /** Does {@link #enter} for a mailbox's {@code finish}, the one collective that unfinished sends allow. */
    public void enterToFinish() {
        async.drain();
        takeTurn();
        exchange.profile.enter();
    }

    public void leave() {
        exchange.profile.leave();
        state.setRelease(FREE);
        // Without a fence, a close at this very moment may be missed here. The team is then freed with the stack.
        if (closed) {
            close();
        }
    }

    /** Queues an async collective. {@code ended} runs at its end, before its future completes. */
    public CompletableFuture<Void> start(Exchanges call, Runnable ended) {
        exchange.services.guard().checkMayStart();
        takeTurn();
        try {
            return async.add(call, ended);
        } finally {
            leave();
        }
    }

    /** Gives each member's colour a team, ordered by key and then by rank. Call it between enter and leave. */
    public TeamEngine split(long signature, long argument, int color, int key) {
        return exchange.services.departures().splitting(() -> gatherMembers(signature, argument, color, key));
    }

    private TeamEngine gatherMembers(long signature, long argument, int color, int key) {
        String objection = exchange.size == 1 ? null : teams.objection();
        long choice = (long) color << Integer.SIZE | Integer.toUnsignedLong(key);
        byte[] refusal = objection == null ? new byte[0] : objection.getBytes(StandardCharsets.UTF_8);
        // Ids are positive, so a member that refuses sends the length of its reason, negated, in the place of one.
        long[] words =
                data.allGather(signature, argument, choice, objection == null ? teams.nextId() : -refusal.length);
        for (int rank = 0; rank < exchange.size; rank++) {
            if (words[2 * rank + 1] < 0) {
                throw job.error(data.shareReason(refusal, (int) -words[2 * rank + 1], rank));
            }
        }
        List<Integer> ranks = new ArrayList<>();
        for (int rank = 0; rank < exchange.size; rank++) {
            if ((int) (words[2 * rank] >> Integer.SIZE) == color) {
                ranks.add(rank);
            }
        }
        ranks.sort(Comparator.comparingInt(rank -> (int) words[2 * rank]));
        long id = words[2 * ranks.getFirst() + 1];
        return teams.create(id, ranks.stream().map(exchange.pes::get).toList());
    }

    /** The component of this PE's group at that depth, or null if it is in none there. Call it after a collective. */
    public @Nullable String componentAt(int depth) {
        return exchange.levels().componentAt(depth);
    }

    /** Closes this end once the collectives that have been started are over. */
    public void close() {
        closed = true;
        if (state.compareAndSet(FREE, CLOSED)) {
            async.whenEmpty(() -> {
                teams.forget(this);
                exchange.close();
            });
        }
    }

    public void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this team is closed");
        }
    }

    public Teams teams() {
        return teams;
    }

    /** Whether this PE is in none of the team's collectives, and has yet to start the one of that number. */
    boolean isBehind(long collective) {
        return state.get() == FREE && async.isEmpty() && exchange.sequence() <= collective;
    }

    private void takeTurn() {
        job.check();
        int found = closed ? CLOSED : state.compareAndExchange(FREE, BUSY);
        if (found != FREE) {
            throw new IllegalStateException(
                    found == BUSY
                            ? "another thread is in a collective on " + name()
                                    + "; let one thread at a time start them, or give each thread a team from split"
                            : "this team is closed");
        }
    }
}
