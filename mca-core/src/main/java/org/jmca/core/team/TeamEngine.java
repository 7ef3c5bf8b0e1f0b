package org.jmca.core.team;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.spi.job.Job;

/** This PE's end of one team: its members, and whose turn it is to start a collective. */
public final class TeamEngine {
    private static final int FREE = 0;
    private static final int BUSY = 1;
    private static final int CLOSED = 2;

    final Exchange exchange;
    private final Teams teams;
    private final Job job;
    private final Reductions reductions;
    private final DataCollectives movements;
    private final AsyncQueue async;
    private final AtomicInteger state = new AtomicInteger();
    private volatile boolean closed;

    /** What one level looks like from this PE. */
    public record OwnLevel(int depth, String component) {}

    TeamEngine(Teams teams, TeamServices services, long id, String name, List<Integer> pes) {
        this.teams = teams;
        this.job = services.job();
        this.exchange = new Exchange(services, id, name, pes);
        this.reductions = new Reductions(exchange);
        this.movements = new DataCollectives(exchange, reductions);
        this.async = new AsyncQueue(exchange);
    }

    public int rank() {
        return exchange.rank;
    }

    public List<Integer> pes() {
        return exchange.pes;
    }

    public String name() {
        return exchange.teamName();
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public Reductions reductions() {
        return reductions;
    }

    /** For use between {@link #enter} and {@link #leave}. */
    public DataCollectives movements() {
        return movements;
    }

    /** Takes the turn for a blocking collective, after the async ones before it. {@link #leave} must follow. */
    public void enter() {
        async.drain();
        takeTurn();
    }

    public void leave() {
        state.setRelease(FREE);
        // Without a fence, a close at this very moment may be missed here. The team is then freed with the stack.
        if (closed) {
            close();
        }
    }

    public CompletableFuture<Void> start(AsyncQueue.Operation operation) {
        takeTurn();
        try {
            return async.add(operation);
        } finally {
            leave();
        }
    }

    /** Gives each member's colour a team, ordered by key and then by rank. Call it between enter and leave. */
    public TeamEngine split(long signature, long argument, int color, int key) {
        long[] words = movements.allGather(
                signature, argument, (long) color << Integer.SIZE | Integer.toUnsignedLong(key), teams.nextId());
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

    /** This PE's levels. Call it after a collective. */
    public List<OwnLevel> ownLevels() {
        List<Level> levels = exchange.size == 1 ? List.of() : exchange.levels().mine();
        return levels.stream()
                .map(level -> new OwnLevel(level.depth, level.component))
                .toList();
    }

    /** Closes this end once the collectives that have been started are over. */
    public void close() {
        closed = true;
        if (state.compareAndSet(FREE, CLOSED)) {
            release();
        }
    }

    void drain() {
        async.drain();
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

    private void release() {
        async.whenEmpty(() -> {
            teams.forget(this);
            exchange.close();
        });
    }
}
