package org.jmca.core.team;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.Workspace;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pmi.Attendance;
import org.jspecify.annotations.Nullable;

/** The exchange that opens each of one team's collectives, and the waiting for their steps. One thread at a time. */
final class Exchange {
    final Envelope envelope = new Envelope();
    final Workspace workspace;
    final TeamServices services;
    final TeamProfile profile;
    final String teamName;
    final long teamId;

    /** The same, boxed once: a wait looks it up on every turn. */
    final Long teamKey;

    final List<Integer> pes;
    final int size;
    final int rank;

    private final Progress progress;
    private final int myPe;

    private @Nullable Levels levels;
    private long sequence;
    private long begun;
    private long signature;
    private long argument;
    private boolean inline;
    private boolean throughLeaders;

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
        this.workspace = new Workspace(size, rank);
        this.profile = new TeamProfile(this);
    }

    /** The number of collectives that have ended. */
    long sequence() {
        return sequence;
    }

    /** The number of collectives that have begun. */
    long begun() {
        return begun;
    }

    /** Fills in the envelope's call. A payload may follow. */
    void begin(long signature, long argument, Reduction merging) {
        this.signature = signature;
        this.argument = argument;
        begun = sequence + 1;
        envelope.begin(signature | sequence << CallKind.SEQUENCE_SHIFT, argument, myPe, merging);
    }

    /** Fills in the envelope for an operation, and chooses its route. */
    void begin(long signature, long argument, Operation operation) {
        begin(signature, argument, operation.merging());
        inline = operation.inlineBytes() <= services.inlineSize();
        if (inline) {
            operation.pack(envelope);
        }
    }

    /** Starts the exchange that was begun, with the operation's data if there is one. */
    Step start(@Nullable Operation operation) {
        throughLeaders = false;
        if (size == 1) {
            return Step.NOTHING;
        }
        if (operation == null || inline) {
            return levels().exchange();
        }
        throughLeaders = !levels().isFlat() && operation.usesLeaders();
        return levels().exchange(operation, throughLeaders);
    }

    /** Follows the step's end. Throws on every member alike if their calls differ. */
    void end(@Nullable Operation operation) {
        sequence++;
        Envelope.Call other = envelope.mismatch();
        if (other != null) {
            throw mismatch(envelope.call(), other);
        }
        if (operation == null) {
            return;
        }
        if (inline) {
            operation.unpack(envelope.payload());
        } else if (size == 1) {
            operation.alone();
        } else if (throughLeaders) {
            operation.afterLeaders();
        }
        operation.complete();
    }

    /** Runs an exchange that was begun, and that no data follows. */
    void run() {
        await(null, null);
    }

    /** Runs a whole collective. */
    void run(long signature, long argument, Operation operation) {
        try {
            begin(signature, argument, operation);
            await(operation, null);
        } finally {
            operation.release();
        }
    }

    /**
     * Runs an exchange that was begun, with the operation's data if there is one.
     *
     * @param meanwhile runs on each turn of the wait, and returns whether it has done any work
     */
    void await(@Nullable Operation operation, @Nullable BooleanSupplier meanwhile) {
        try {
            Step step = start(operation);
            long wait = Progress.START;
            for (Step.State state; (state = step.advance()) != Step.State.DONE; ) {
                checkDepartures();
                if (progress.shouldPark(wait)) {
                    services.guard().waitsIn(teamId, sequence);
                }
                boolean worked = state == Step.State.WORKED || (meanwhile != null && meanwhile.getAsBoolean());
                wait = progress.idle(worked ? Progress.START : wait, this);
            }
            progress.flush();
        } catch (RuntimeException | Error e) {
            abandon(e);
            throw e;
        }
        end(operation);
    }

    /** Throws if a member has closed and so will never do its part of the current collective. */
    void checkDepartures() {
        services.departures().check(this, sequence);
    }

    Levels levels() {
        Levels made = levels;
        if (made == null) {
            made = new Levels(services, teamId, pes, envelope, workspace);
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

    /** Whether the team has yet to make its groups. Another thread may get an answer that is a little old. */
    boolean isUnused() {
        return size > 1 && levels == null;
    }

    /** How far this PE has come. Another thread may get an answer that is a little old. */
    Attendance attendance() {
        long arrivals = begun;
        return arrivals > sequence
                ? new Attendance(teamId, arrivals, toString(), pes)
                : Attendance.idle(teamId, arrivals);
    }

    long signature() {
        return signature;
    }

    String call() {
        return CallKind.describe(signature, argument);
    }

    @Override
    public String toString() {
        return call() + " on " + teamName;
    }

    /**
     * Gives up a collective whose step has thrown, and fails the job, since the others are in the middle of it and
     * would wait for ever. If the job has ended for another reason, it throws that instead. Either way the transports
     * then let go of the collective's memory, which no component lends them again.
     */
    void abandon(Throwable thrown) {
        if (levels != null) {
            levels.abandon();
        }
        services.departures().abandon(this, sequence);
        services.job().checkAfterSuspicion();
        services.job()
                .fail("its part of " + this + " went wrong: "
                        + (thrown instanceof Error ? thrown : thrown.getMessage()));
        services.job().endLoans();
    }

    /** The error for a member that has passed {@link CallKind#NO_ROOM}. */
    RuntimeException noRoom(Envelope.Call refusal) {
        return services.job()
                .error("a collective on " + teamName + " failed: PE " + refusal.pe() + " has no room for "
                        + CallKind.describe(refusal.signature(), refusal.argument())
                        + " in one Java array; give it a larger heap (-Xmx), or use the form that takes a destination");
    }

    private RuntimeException mismatch(Envelope.Call one, Envelope.Call other) {
        if (CallKind.of(other.signature()) == CallKind.NO_ROOM) {
            return noRoom(other);
        }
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
