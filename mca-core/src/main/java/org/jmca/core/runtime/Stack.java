package org.jmca.core.runtime;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jmca.component.select.Selector;
import org.jmca.core.heap.Allocator;
import org.jmca.core.heap.SymmetricHeap;
import org.jmca.core.lifecycle.CloseWatch;
import org.jmca.core.lifecycle.Errors;
import org.jmca.core.lifecycle.FailureReporter;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lifecycle.Lifecycle;
import org.jmca.core.lock.LockPlaces;
import org.jmca.core.mailbox.Mailboxes;
import org.jmca.core.message.Messenger;
import org.jmca.core.net.MessageRouter;
import org.jmca.core.net.Notices;
import org.jmca.core.net.Warnings;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.core.team.AsyncDriver;
import org.jmca.core.team.Teams;
import org.jmca.core.wireup.Directory;
import org.jmca.core.wireup.Machine;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.spml.Transfers;
import org.jmca.stack.Composition;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/** One PE's layers. {@link Composer} builds them from the bottom up, and {@link Teardown} takes them down again. */
public final class Stack {
    final Selector selector;
    final Warnings warnings;
    final Directory map;
    final SymmetricHeap heap;
    final MessageRouter network;
    final Notices notices;
    final CloseWatch closeWatch;
    private final LockPlaces lockPlaces;
    final AsyncDriver driver;
    final Machine machine;
    final Map<Class<?>, Object> services = new LinkedHashMap<>();

    private final JobState job;
    private final ProgressEngine progress;
    private final Lifecycle lifecycle;

    @SuppressWarnings("NullAway.Init") // Set by the Composer, before the stack is handed out.
    Transfers transfers;

    @SuppressWarnings("NullAway.Init")
    Atomics atomics;

    @SuppressWarnings("NullAway.Init")
    Ordering ordering;

    @SuppressWarnings("NullAway.Init")
    Allocator allocator;

    @Nullable
    Teams teams;

    @Nullable
    Messenger messenger;

    @Nullable
    Mailboxes mailboxes;

    @Nullable
    StuckCloseSurvey survey;

    Stack(Launch launch, Selector selector, Launcher launcher, Directory map, Warnings warnings, Errors errors) {
        this.selector = selector;

        this.map = map;
        this.machine = Machine.of(map, launcher.myPe());
        this.warnings = warnings;
        this.heap = new SymmetricHeap(launcher.nPes());
        this.job = new JobState(launcher.myPe(), launcher.nPes(), map.secret(), errors);
        this.progress = new ProgressEngine(job, machine.crowded());
        this.network = new MessageRouter(job, progress, heap);
        this.closeWatch = new CloseWatch(job, progress, network);
        this.lockPlaces = new LockPlaces(job, network);
        this.driver = new AsyncDriver(job.myPe(), progress);
        this.notices = new Notices(job, network);
        progress.addTask(notices);
        job.beforeThrowing(() -> progress.poller().exclusively(() -> true));
        this.lifecycle =
                new Lifecycle(job, new Teardown(this), launcher, new FailureReporter(launcher, errors), launch.exit());
    }

    public JobState job() {
        return job;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public ProgressEngine progress() {
        return progress;
    }

    public ClosingPeers closingPeers() {
        return closeWatch;
    }

    public LockPlaces lockPlaces() {
        return lockPlaces;
    }

    public Transfers transfers() {
        return transfers;
    }

    /** What the application's {@code fence} and {@code quiet} ask. */
    public Ordering ordering() {
        return ordering;
    }

    public Atomics atomics() {
        return atomics;
    }

    public SymmetricHeap heap() {
        return heap;
    }

    public Allocator allocator() {
        return allocator;
    }

    public Teams teams() {
        return Objects.requireNonNull(teams);
    }

    public Messenger messenger() {
        return Objects.requireNonNull(messenger);
    }

    public Mailboxes mailboxes() {
        return Objects.requireNonNull(mailboxes);
    }

    public <M> Optional<M> module(Class<M> type) {
        job.checkOpen();
        Object found =
                type == Composition.class ? Compositions.of(selector, network, map, teams()) : services.get(type);
        return Optional.ofNullable(type.cast(found));
    }

    Optional<Teams> teamsIfComposed() {
        return Optional.ofNullable(teams);
    }

    Optional<Messenger> messengerIfComposed() {
        return Optional.ofNullable(messenger);
    }

    Optional<Mailboxes> mailboxesIfComposed() {
        return Optional.ofNullable(mailboxes);
    }

    StuckCloseSurvey survey() {
        return Objects.requireNonNull(survey);
    }
}
