package org.jmca.core.team;

import org.jmca.core.profile.Activity;
import org.jmca.core.profile.Call;
import org.jmca.core.profile.Profiler;
import org.jmca.spi.job.LocalBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Describes one team's collectives to the profiler. Traffic is what the call asks for, whichever way the data then
 * takes. Reductions have none, since their data is combined on its way.
 */
public final class TeamProfile {
    private static final int JOIN = CallKind.values().length + 1;

    /** Unique in the job, which a team's id is not: each host's team has the same. */
    final long team;

    private final Exchange exchange;
    private final Profiler profiler;

    private @Nullable Call blocking;

    TeamProfile(Exchange exchange) {
        this.exchange = exchange;
        this.profiler = exchange.services.job().profiler();
        this.team = exchange.teamId * exchange.services.job().nPes() + exchange.pes.getFirst();
    }

    /** Begins a call that starts an async collective, or waits for one. */
    public @Nullable Call beginAsync() {
        Call call = profiler.begin(Activity.COLLECTIVE);
        return call == null ? null : call.on(exchange.teamName).needs(team);
    }

    /** Describes an async collective to a wait for it. Its number and its length are known once it has ended. */
    void describe(Call wait, CollectiveFuture future) {
        wait.on(exchange.teamName).needs(team);
        if (!future.hasEnded()) {
            wait.givesUp(exchange.sequence());
        } else if (future.hasFailed()) {
            wait.givesUp(future.lastExchange);
        } else {
            wait.variant(JOIN).arrives(team, future.lastExchange, exchange.size).lasted(future.nanos);
        }
    }

    /** Counts the bytes of a collective whose blocks are of one length. */
    public void count(CallKind kind, LocalBuffer destination, LocalBuffer source, int root) {
        Call call = profiler.current();
        if (call == null) {
            return;
        }
        long bytes = source.byteSize();
        call.moves(bytes > 0 ? bytes : destination.byteSize());
        switch (kind) {
            case BROADCAST, ALL_GATHER -> sendToAll(bytes);
            case SCATTER, ALL_TO_ALL -> sendToAll(bytes / exchange.size);
            case GATHER -> send(root, bytes);
            default -> {}
        }
    }

    /** Counts the one number of a reduction. */
    public void countWord() {
        Call call = blocking;
        if (call != null) {
            call.moves(Long.BYTES);
        }
    }

    /** Counts so many elements for each rank. */
    void count(long[] elements, int width) {
        Call call = profiler.current();
        for (int rank = 0; call != null && rank < exchange.size; rank++) {
            call.moves(elements[rank] * width);
            send(rank, elements[rank] * width);
        }
    }

    /** Counts one block that goes to every rank, or that this member only receives. */
    void countForAll(long bytes, boolean sending) {
        Call call = profiler.current();
        if (call != null) {
            call.moves(bytes);
            sendToAll(sending ? bytes : 0);
        }
    }

    /** Begins a blocking collective, once it has the team's turn. */
    void enter() {
        Call call = profiler.begin(Activity.COLLECTIVE);
        if (call != null) {
            blocking = call.on(exchange.teamName).arrives(team, exchange.sequence(), exchange.size);
        }
    }

    void leave() {
        Call call = blocking;
        if (call != null) {
            blocking = null;
            if (exchange.begun() > exchange.sequence()) {
                call.givesUp(exchange.sequence());
            }
            call.variant(CallKind.ordinalOf(exchange.signature()) + 1).close();
        }
    }

    private void sendToAll(long bytes) {
        for (int rank = 0; rank < exchange.size; rank++) {
            send(rank, bytes);
        }
    }

    private void send(int rank, long bytes) {
        if (bytes > 0) {
            profiler.sent(exchange.pes.get(rank), bytes);
        }
    }
}
