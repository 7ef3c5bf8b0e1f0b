package org.jmca.core.team;

import java.util.List;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** The exchange that opens each of one team's collectives, and the waiting for their steps. One thread at a time. */
final class Exchange {
    /** Merges payloads in which each member has filled in its own part and left the rest zero. */
    static final Reduction OVERLAY = new Reduction(ElementType.LONG, Operator.OR);

    final Envelope envelope = new Envelope();
    final TeamServices services;
    final long teamId;
    /** The same, boxed once: a wait looks it up on every turn. */
    final Long teamKey;

    final List<Integer> pes;
    final int size;
    final int rank;

    private final Progress progress;
    private final int myPe;
    private final String teamName;
    private @Nullable Levels levels;
    private long sequence;
    private long signature;
    private long argument;

    Exchange(TeamServices services, long teamId, String teamName, List<Integer> pes) {
        this.services = services;
        this.progress = services.progress();
        this.myPe = services.job().myPe();
        this.teamId = teamId;
        this.teamKey = teamId;
        this.teamName = teamName;
        this.pes = pes;
        this.size = pes.size();
        this.rank = pes.indexOf(myPe);
    }

    /** The number of exchanges that have ended. */
    long sequence() {
        return sequence;
    }

    /** Fills in the envelope's call. A payload may follow. */
    void begin(long signature, long argument, Reduction merging) {
        this.signature = signature;
        this.argument = argument;
        envelope.begin(signature | sequence << CallKind.SEQUENCE_SHIFT, argument, myPe, merging);
    }

    Step start() {
        return size == 1 ? Chain.NOTHING : levels().exchange();
    }

    /** Ends the exchange, and throws on every member alike if their calls differ. */
    void verify() {
        sequence++;
        Envelope.Call other = envelope.mismatch();
        if (other != null) {
            throw mismatch(envelope.call(), other);
        }
    }

    void run() {
        try {
            Step step = start();
            long wait = Progress.START;
            for (Step.State state; (state = step.advance()) != Step.State.DONE; ) {
                checkDepartures(true);
                wait = progress.idle(state == Step.State.WORKED ? Progress.START : wait, this);
            }
        } catch (RuntimeException e) {
            throw broken(e, true);
        }
        progress.flush();
        verify();
    }

    /** Waits for a data step. Its loop is apart from the exchange's, so that the JIT sees few kinds of step there. */
    void finish(Step step) {
        try {
            long wait = Progress.START;
            for (Step.State state; (state = step.advance()) != Step.State.DONE; ) {
                checkDepartures(false);
                wait = progress.idle(state == Step.State.WORKED ? Progress.START : wait, this);
            }
        } catch (RuntimeException e) {
            throw broken(e, false);
        }
        progress.flush();
    }

    /** Throws if a member has closed and so will never do its part of the current collective. */
    void checkDepartures(boolean exchanging) {
        services.departures().check(this, current(exchanging));
    }

    Levels levels() {
        Levels made = levels;
        if (made == null) {
            made = new Levels(services, teamId, pes, envelope);
            levels = made;
        }
        return made;
    }

    void close() {
        if (levels != null) {
            levels.close();
            levels = null;
        }
    }

    String teamName() {
        return teamName;
    }

    String call() {
        return CallKind.describe(signature, argument);
    }

    @Override
    public String toString() {
        return call() + " on " + teamName;
    }

    /**
     * Fails the job if a step has thrown, since the others are in the middle of it and would wait for ever. If the job
     * has ended for another reason, it throws that instead.
     */
    <T extends Throwable> T broken(T thrown, boolean exchanging) {
        services.departures().abandon(this, current(exchanging));
        services.job().checkAfterSuspicion();
        services.job().fail("its part of " + this + " went wrong: " + thrown.getMessage());
        services.job().endLoans();
        return thrown;
    }

    /** The number of the collective under way, from 0. */
    private long current(boolean exchanging) {
        return exchanging ? sequence : sequence - 1;
    }

    private RuntimeException mismatch(Envelope.Call one, Envelope.Call other) {
        Envelope.Call first = one.pe() < other.pe() ? one : other;
        Envelope.Call second = one.pe() < other.pe() ? other : one;
        return services.job()
                .error(mismatch(
                        first.pe(),
                        CallKind.describe(first.signature(), first.argument()),
                        second.pe(),
                        CallKind.describe(second.signature(), second.argument())));
    }

    String mismatch(int pe, String call, int otherPe, String otherCall) {
        return "mismatched collectives on " + teamName + ": PE " + pe + " called " + call + " while PE " + otherPe
                + " called " + otherCall + "; all members must make the same calls in the same order";
    }
}
