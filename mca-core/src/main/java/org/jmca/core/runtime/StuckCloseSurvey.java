package org.jmca.core.runtime;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.net.Texts;
import org.jmca.core.os.Threads;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;

/**
 * Reports a job in which some PEs wait in {@code close} and all others wait too. That is how an exception looks that
 * leaves a try-with-resources block, since {@code close} cannot see it.
 *
 * <p>A PE whose {@code close} has waited long sends a token round the ring of PEs, and each adds what it waits for. A PE
 * that computes drops the token, so a job that is merely uneven gets no report. A closing PE with a lower number than
 * the sender's drops it too, so that only one PE reports. It does so after two laps with the same outcome, since a
 * single lap may catch every PE between two spells of work.
 */
final class StuckCloseSurvey implements Receiver {
    private static final String CLOSING = "in close()";

    /** What one PE may add, so that the token has room for several. */
    private static final int LONGEST_STATE = 240;

    private static final Pattern LAST_RUN =
            Pattern.compile("\\n    PEs? ((?<first>\\d+)-)?(?<last>\\d+): (?<state>.*)$");

    private final JobState job;
    private final Channel channel;
    private final Duration patience;
    private final Supplier<Optional<String>> waitsIfStuck;
    private final Consumer<String> note;
    private volatile boolean closing;
    private volatile boolean reported;
    private long surveys;
    private String lastLap = "";

    /** It has a line such as "PEs 2-5: in close()" for each run of PEs that are alike, as far as they fit a message. */
    private record Token(int origin, String lines) {}

    /** With {@code waitsIfStuck}, which may take a moment, a PE says what it waits for, or nothing if it computes. */
    StuckCloseSurvey(
            JobState job,
            Network network,
            Duration patience,
            Supplier<Optional<String>> waitsIfStuck,
            Consumer<String> note) {
        this.job = job;
        this.patience = patience;
        this.waitsIfStuck = waitsIfStuck;
        this.note = note;
        this.channel = network.channel("core.stuck", this);
    }

    /** Call it again and again while {@code close}, which began at that {@link System#nanoTime}, waits. */
    void surveyIfDue(long closingSince) {
        closing = true;
        long due = (System.nanoTime() - closingSince) / (patience.toNanos() / 2);
        if (due > surveys && !reported) {
            surveys = due;
            job.reaching(() -> pass(new Token(job.myPe(), withOwnState("", CLOSING))));
        }
    }

    @Override
    public void receive(
            int source, int kind, long origin, long b, long c, long d, MemorySegment buffer, long at, int length) {
        Token token = new Token((int) origin, Texts.decode(buffer, at, length));
        if (token.origin() == job.myPe()) {
            report(token);
        } else if (!closing) {
            // Reading threads' stacks is too slow for progress context.
            Threads.start(Threads.daemon(
                    "jmca-survey-" + job.myPe(), () -> waitsIfStuck.get().ifPresent(waits -> add(token, waits))));
        } else if (job.myPe() > token.origin()) {
            add(token, CLOSING);
        }
    }

    private void add(Token token, String waits) {
        String state = waits.replace("\n", "; ");
        String lines = withOwnState(token.lines(), state.substring(0, Math.min(state.length(), LONGEST_STATE)));
        boolean fits = Texts.encode(lines).byteSize() < Endpoint.MIN_PAYLOAD;
        pass(fits ? new Token(token.origin(), lines) : token);
    }

    private String withOwnState(String lines, String state) {
        int pe = job.myPe();
        Matcher lastRun = LAST_RUN.matcher(lines);
        if (lastRun.find()
                && lastRun.group("last").equals("" + (pe - 1))
                && lastRun.group("state").equals(state)) {
            String first = Objects.requireNonNullElse(lastRun.group("first"), lastRun.group("last"));
            return lines.substring(0, lastRun.start()) + "\n    PEs " + first + "-" + pe + ": " + state;
        }
        return lines + "\n    PE " + pe + ": " + state;
    }

    private void pass(Token token) {
        MemorySegment text = Texts.encode(token.lines());
        channel.post((job.myPe() + 1) % job.nPes(), 0, token.origin(), 0, 0, 0, text, 0, (int) text.byteSize());
    }

    private void report(Token token) {
        boolean repeated = token.lines().equals(lastLap);
        lastLap = token.lines();
        if (repeated && !reported) {
            reported = true;
            note.accept("PE " + job.myPe() + " waits in close(), and all other PEs wait too:" + token.lines()
                    + "\nIf an exception led to that close(), use Shmem.run, or call abort first: the job then ends"
                    + " and shows it.");
        }
    }
}
