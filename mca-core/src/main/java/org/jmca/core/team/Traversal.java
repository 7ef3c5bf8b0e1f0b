package org.jmca.core.team;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import org.jmca.core.collective.Level;
import org.jmca.core.collective.Operation;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/**
 * Takes one collective through the levels of a team. The exchange fans in to the leaders, runs at the top, and fans out.
 *
 * <p>Data that goes through leaders does not wait for all of that. A leader whose group's calls match says so by an early
 * fan-out, and the group moves its data up. At the top the data travels with the exchange. On the way down, each group
 * that went ahead first hears the verdict of the whole team. An operation that cannot go ahead of that without
 * writing to its destination waits for an exchange of its own first.
 */
final class Traversal implements Step {
    /** Room for an envelope that has no payload, but may hold a mismatch. */
    private static final int VERDICT_WORDS = 6;

    private enum Phase {
        FAN_IN,
        EARLY_FAN_OUT,
        UP,
        TOP,
        VERDICT,
        DOWN,
        FLAT
    }

    /** Lowest first. This PE leads all but the last. */
    private final List<Level> levels;

    private final boolean reachesTop;
    private final Envelope envelope;
    private final Supplier<Group> whole;
    private final Supplier<Step> across = this::startAcross;
    private final MemorySegment verdict = MemorySegment.ofArray(new long[VERDICT_WORDS]);

    private @Nullable Operation operation;
    private boolean throughLeaders;
    private boolean checkingFirst;
    private Step current = NOTHING;
    private Phase phase = Phase.FLAT;
    private int at;

    /** How many of the lowest levels have had an early fan-out. */
    private int wentAhead;

    Traversal(List<Level> levels, boolean reachesTop, Envelope envelope, Supplier<Group> whole) {
        this.levels = levels;
        this.reachesTop = reachesTop;
        this.envelope = envelope;
        this.whole = whole;
    }

    /** Starts the exchange, and the operation's data steps if there is one. */
    Step start(@Nullable Operation data, boolean viaLeaders) {
        operation = data;
        checkingFirst = viaLeaders && !operation().goesAhead();
        throughLeaders = viaLeaders && !checkingFirst;
        wentAhead = 0;
        current = climbTo(0);
        return this;
    }

    @Override
    public State advance() {
        State sofar = State.WAITING;
        for (State state; ; sofar = State.WORKED) {
            state = current.advance();
            if (state != State.DONE) {
                return state == State.WORKED ? state : sofar;
            }
            if (phase == Phase.FLAT) {
                return State.DONE;
            }
            current = next();
        }
    }

    private Step next() {
        boolean leads = level().index() == 0;
        return switch (phase) {
            case FAN_IN ->
                leads && !movesData()
                        ? climbTo(at + 1)
                        : enter(Phase.EARLY_FAN_OUT, level().group().fanOut(envelope));
            // For a member whose group has not gone ahead, that fan-out was the last one.
            case EARLY_FAN_OUT -> movesData() ? goAhead() : descendTo(at - 1);
            case UP -> leads ? climbTo(at + 1) : descendTo(at);
            case VERDICT -> {
                envelope.readFrom(verdict, 0);
                yield enter(Phase.DOWN, movesData() ? operation().down(level()) : NOTHING);
            }
            case TOP, DOWN, FLAT -> descendTo(at - 1);
        };
    }

    private Step climbTo(int depth) {
        at = depth;
        Group group = level().group();
        if (!reachesTop || at < levels.size() - 1) {
            return enter(Phase.FAN_IN, group.fanIn(envelope));
        }
        return enter(Phase.TOP, movesData() ? group.exchange(envelope, across) : group.exchange(envelope));
    }

    private Step startAcross() {
        return operation().across(level());
    }

    private Step goAhead() {
        wentAhead = at + 1;
        return enter(Phase.UP, operation().up(level()));
    }

    private Step descendTo(int depth) {
        if (depth < 0 && checkingFirst && envelope.mismatch() == null) {
            checkingFirst = false;
            throughLeaders = true;
            return climbTo(0);
        }
        if (depth < 0) {
            boolean flat = operation != null && !throughLeaders && envelope.mismatch() == null;
            return enter(Phase.FLAT, flat ? operation().flat(whole.get()) : NOTHING);
        }
        at = depth;
        if (at >= wentAhead) {
            return enter(Phase.DOWN, level().group().fanOut(envelope));
        }
        envelope.writeTo(verdict, 0);
        return enter(Phase.VERDICT, level().group().broadcast(verdict, 0));
    }

    private Step enter(Phase next, Step step) {
        phase = next;
        return step;
    }

    /** Whether there is data for the leaders, and all calls that this PE has heard of match. */
    private boolean movesData() {
        return throughLeaders && envelope.mismatch() == null;
    }

    private Level level() {
        return levels.get(at);
    }

    private Operation operation() {
        return requireNonNull(operation);
    }
}
