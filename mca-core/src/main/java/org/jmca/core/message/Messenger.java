package org.jmca.core.message;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jmca.core.heap.SymmetricHeap;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.team.AsyncDriver;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.MessageSpace;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.spml.ByteMessages;
import org.jspecify.annotations.Nullable;

/** What all of a PE's {@link Communicator}s share. */
public final class Messenger implements ByteMessages.Factory {
    final JobState job;
    final Progress progress;
    final SymmetricHeap heap;
    final ClosingPeers closingPeers;
    final SendCycles cycles;
    final FutureCompleter completer;

    /** The thread that opened the Shmem. Only its receives from any PE give up once all others have closed. */
    final Thread opener = Thread.currentThread();

    private final Messages module;
    private final List<Space> spaces = new ArrayList<>();
    private final Set<Long> openTeams = ConcurrentHashMap.newKeySet();

    /** The teams that got a message while they were not open. Each is either being made, or closed. */
    private final Set<Long> unknownTeams = ConcurrentHashMap.newKeySet();

    private final AtomicInteger makingTeams = new AtomicInteger(1);
    private @Nullable Space teamSpace;

    /**
     * A pml space with its settings.
     *
     * @param number the same on every PE
     * @param bufferParameter the parameter that sets its buffer
     */
    record Space(int number, MessageSpace messages, String bufferParameter, long buffer, Duration deadlockTimeout) {}

    /** With {@code note} it tells the user of a wait that may be a deadlock. */
    public Messenger(
            JobState job,
            Progress progress,
            Network network,
            SymmetricHeap heap,
            ClosingPeers closingPeers,
            AsyncDriver driver,
            Messages module,
            Consumer<String> note) {
        this.job = job;
        this.progress = progress;
        this.heap = heap;
        this.closingPeers = closingPeers;
        this.module = module;
        this.cycles = new SendCycles(job, network, driver, spaces, note);
        this.completer = new FutureCompleter(job, driver);
    }

    /** Opens a space during start-up. Every PE opens the same ones in the same order. */
    private Space openSpace(
            String bufferParameter, Messages.Limit limit, Duration deadlockTimeout, LongPredicate mayBeOpen) {
        MessageSpace messages = module.open(bufferParameter, limit, mayBeOpen);
        spaces.add(new Space(spaces.size(), messages, bufferParameter, limit.bytes(), deadlockTimeout));
        return spaces.getLast();
    }

    @Override
    public ByteMessages open(String bufferParameter, long buffer, Duration deadlockTimeout) {
        Space space = openSpace(bufferParameter, new Messages.Limit(buffer, true), deadlockTimeout, _ -> true);
        List<Integer> all = IntStream.range(0, job.nPes()).boxed().toList();
        return new UntaggedMessages(new Communicator(this, space, 0, all, ""));
    }

    /** For the report of a hang: the async messages that no thread waits for itself, as with {@code allOf}. */
    public List<String> describeAwaited() {
        return completer.describeAwaited();
    }

    /** Opens the space of all teams. Until the first {@link #endMakingTeams}, any team may be about to exist. */
    public void openTeamSpace(long buffer, Duration deadlockTimeout) {
        LongPredicate mayBeOpen = context -> context < 0 || openTeams.contains(context) || mayBeNew(context);
        teamSpace = openSpace("pml_buffer", new Messages.Limit(buffer, false), deadlockTimeout, mayBeOpen);
    }

    /** Begins a call that makes a team, whose quicker members may send on it before the call returns here. */
    public void beginMakingTeams() {
        makingTeams.incrementAndGet();
    }

    public void endMakingTeams() {
        makingTeams.decrementAndGet();
        dropMessagesOfClosedTeams();
    }

    public Communicator openTeam(long id, List<Integer> pes, String name) {
        openTeams.add(id);
        return new Communicator(this, Objects.requireNonNull(teamSpace), id, pes, name);
    }

    /**
     * The messages within a team's collectives. Their context is the complement of the team's id, so they match none of
     * the application's. Each is received before its collective ends, so there is nothing to close.
     */
    public Communicator forCollectives(long id, List<Integer> pes, String name) {
        return new Communicator(this, Objects.requireNonNull(teamSpace), ~id, pes, "a collective of " + name);
    }

    void forgetTeam(long id) {
        openTeams.remove(id);
    }

    /** Waits until peers know of every send, since they take a closing PE to have sent all that it ever will. */
    public void announceSends() {
        for (Space space : spaces) {
            for (long wait = Progress.START; !space.messages().isAnnounced(); ) {
                wait = progress.idle(wait, "room to send the last messages");
            }
        }
    }

    /** Fails the futures that are left, once nothing runs in progress context. */
    public void close() {
        completer.close();
    }

    /** Has the futures look at the job's state. For any context. */
    public void wakeFutures() {
        completer.wake();
    }

    /** Whether a team that was not open a moment ago is being made, or has been since. */
    private boolean mayBeNew(long team) {
        if (makingTeams.get() > 0) {
            unknownTeams.add(team);
            // Either the call that makes teams finds the entry as it ends, or this sees that it has ended.
            if (makingTeams.get() > 0) {
                return true;
            }
        }
        // A team that is being made is entered before the count drops.
        return openTeams.contains(team);
    }

    /** Such messages would fill the buffer for good. If calls that make teams overlap, the last to end drops them. */
    private void dropMessagesOfClosedTeams() {
        for (Long team : List.copyOf(unknownTeams)) {
            if (makingTeams.get() == 0 && unknownTeams.remove(team) && !openTeams.contains(team)) {
                Objects.requireNonNull(teamSpace).messages().close(team);
                progress.flush();
            }
        }
    }
}
