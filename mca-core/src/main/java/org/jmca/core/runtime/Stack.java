package org.jmca.core.runtime;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jmca.component.Framework;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selected;
import org.jmca.component.select.Selector;
import org.jmca.core.heap.AllocationLimits;
import org.jmca.core.heap.Allocator;
import org.jmca.core.heap.SegmentExposure;
import org.jmca.core.heap.SymmetricHeap;
import org.jmca.core.lifecycle.CloseWatch;
import org.jmca.core.lifecycle.Errors;
import org.jmca.core.lifecycle.FailureReporter;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.lifecycle.Lifecycle;
import org.jmca.core.lock.LockPlaces;
import org.jmca.core.mailbox.Mailboxes;
import org.jmca.core.message.Messenger;
import org.jmca.core.net.LaneTracker;
import org.jmca.core.net.MessageRouter;
import org.jmca.core.net.Notices;
import org.jmca.core.net.PluginOrdering;
import org.jmca.core.net.Warnings;
import org.jmca.core.profile.Identity;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.core.progress.ThreadReport;
import org.jmca.core.team.AsyncDriver;
import org.jmca.core.team.Departures;
import org.jmca.core.team.TeamServices;
import org.jmca.core.team.Teams;
import org.jmca.core.wireup.CoreSettings;
import org.jmca.core.wireup.Directory;
import org.jmca.core.wireup.Introductions;
import org.jmca.core.wireup.Machine;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pmi.Attendance;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.PortPairs;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.spi.spml.ByteMessages;
import org.jmca.spi.spml.Transfers;
import org.jmca.stack.Composition;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/** One PE's layers, which it composes from the bottom up. {@link Teardown} takes them down again. */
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

    private final Launcher launcher;
    private final Machine machine;
    private final JobState job;
    private final ProgressEngine progress;
    private final Lifecycle lifecycle;
    private final Map<Class<?>, Object> services = new LinkedHashMap<>();

    @SuppressWarnings("NullAway.Init") // Set by compose, before the stack is handed out.
    private Transfers transfers;

    @SuppressWarnings("NullAway.Init")
    private Atomics atomics;

    @SuppressWarnings("NullAway.Init")
    private Ordering ordering;

    @SuppressWarnings("NullAway.Init")
    private Allocator allocator;

    private @Nullable Teams teams;
    private @Nullable Messenger messenger;
    private @Nullable Mailboxes mailboxes;
    private @Nullable StuckCloseSurvey survey;

    Stack(Launch launch, Selector selector, Launcher launcher, Directory map, Warnings warnings, Errors errors) {
        this.selector = selector;
        this.launcher = launcher;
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

    void compose(CoreSettings settings) {
        lifecycle.starting();
        attachToLauncher();
        services.put(Job.class, job);
        services.put(JobMap.class, map);
        services.put(Progress.class, progress);
        services.put(Heap.class, heap);
        Ordering root = new LaneTracker(job, progress, network);
        services.put(Ordering.class, root);
        List<Selected<Subgrouper>> subgroupers;
        try (Introductions introductions = new Introductions(launcher, job, map)) {
            subgroupers = selector.init(Subgrouper.FRAMEWORK, services);
            connectTransports(subgroupers);
            introductions.make(network);
        }
        services.put(Network.class, network);
        services.put(Lanes.class, new Lanes(job, progress, network));
        services.put(ClosingPeers.class, closeWatch);
        atomics = initBest(Atomics.FRAMEWORK).orElseThrow();
        composeMessages(settings);
        transfers = initBest(Transfers.FRAMEWORK).orElseThrow();
        ordering = transfers.takesOrdering() && atomics.takesOrdering() ? root : new PluginOrdering(root, transfers);
        List<Selected<Collectives>> collectives = selector.init(Collectives.FRAMEWORK, services);
        for (Framework<?> framework : selector.frameworks()) {
            if (!CoreSettings.isOwn(framework)) {
                initBest(framework);
            }
        }
        Departures departures = new Departures(job, network);
        mailboxes = new Mailboxes(job, progress, network, closeWatch, settings.mailboxes());
        teams = new Teams(
                new TeamServices(
                        job, progress, subgroupers, collectives, settings.inlineSize(), departures, driver, mailboxes),
                map);
        var exposure = new SegmentExposure(progress.poller(), network.inUse().values());
        if (settings.hugePages()) {
            heap.useHugePages();
        }
        var limits = new AllocationLimits(Path.of("/"), job.myPe(), settings.maxHeapSize(), machine);
        allocator = new Allocator(job, progress, heap, exposure, teams.world(), ordering(), limits);
        Thread starter = Thread.currentThread();
        survey = new StuckCloseSurvey(
                job, network, settings.closePatience(), () -> ThreadReport.ifWaiting(progress, starter), this::note);
        job.profiler().prepare(new Identity(job, map.hostName(job.myPe()), this::note), settings.profileFolder());
        start();
    }

    private void composeMessages(CoreSettings settings) {
        Messages module = initBest(Messages.FRAMEWORK).orElseThrow();
        Messenger composed = new Messenger(job, progress, network, heap, closeWatch, driver, module, this::note);
        composed.openTeamSpace(settings.messageBuffer(), settings.deadlockTimeout());
        services.put(ByteMessages.Factory.class, composed);
        messenger = composed;
    }

    /** Tells the user of a long wait, which need not be a mistake. */
    private void note(String text) {
        launcher.report("mca: note: " + text);
    }

    private void start() {
        warnings.connect(network);
        ProtocolCheck protocols = new ProtocolCheck(job, network, selector.protocols());
        int successor = (job.myPe() + 1) % job.nPes();
        int neighbour = nextMappedPeer();
        // Shared memory shows a death at once, where a network must first rule out congestion.
        Runnable watch = () -> {
            job.profiler().lookForRecording();
            network.endpoint(successor).watch();
            if (neighbour >= 0 && neighbour != successor) {
                network.endpoint(neighbour).watch();
            }
        };
        progress.start(network.inUse(), watch, neighbour >= 0);
        lifecycle.started();
        protocols.run(progress);
        teams().meet();
        job.profiler().start();
    }

    /** The next PE in a ring of those that share memory with this one, or -1. */
    private int nextMappedPeer() {
        List<Integer> pes = teams().host().pes();
        int me = pes.indexOf(job.myPe());
        for (int step = 1; step < pes.size(); step++) {
            int pe = pes.get((me + step) % pes.size());
            if (network.endpoint(pe).isMapped()) {
                return pe;
            }
        }
        return -1;
    }

    private void attachToLauncher() {
        Thread starter = Thread.currentThread();
        launcher.attach(new Launcher.Listener() {
            @Override
            public void peerFailed(int pe, String how) {
                job.peerFailed(pe, how, true);
            }

            @Override
            public String describeThreads() {
                return ThreadReport.of(progress, starter);
            }

            @Override
            public List<Attendance> attendance() {
                return teamsIfComposed().map(Teams::attendance).orElse(List.of());
            }
        });
    }

    private void connectTransports(List<Selected<Subgrouper>> subgroupers) {
        Map<Class<?>, Object> forTransports = new LinkedHashMap<>(services);
        forTransports.put(Receiver.class, network);
        forTransports.put(PortPairs.class, (PortPairs) pe -> portPairs(subgroupers, pe));
        List<Selected<Transport>> transports = selector.init(Transport.FRAMEWORK, forTransports);
        int unreachable = network.connect(transports);
        if (unreachable >= 0) {
            throw new SetupException(whyUnreachable(transports, unreachable));
        }
    }

    private String whyUnreachable(List<Selected<Transport>> transports, int pe) {
        if (transports.isEmpty()) {
            return selector.whyNone(Transport.FRAMEWORK);
        }
        List<String> names = new ArrayList<>();
        transports.forEach(transport -> names.add(transport.name()));
        // Hosts, not PEs, so that many PEs give the same text.
        int low = map.hostOf(pe) < map.hostOf(job.myPe()) ? pe : job.myPe();
        int high = low == pe ? job.myPe() : pe;
        return "none of the selected transports (" + String.join(", ", names) + ") joins a PE on host "
                + map.hostName(low) + " and one on host " + map.hostName(high)
                + "; 'mca info btl' says what is usable on each" + selector.whyUnused(Transport.FRAMEWORK);
    }

    private static List<PortPair> portPairs(List<Selected<Subgrouper>> subgroupers, int pe) {
        for (Selected<Subgrouper> subgrouper : subgroupers) {
            List<PortPair> pairs = subgrouper.module().portPairs(pe);
            if (!pairs.isEmpty()) {
                return pairs;
            }
        }
        return List.of();
    }

    /** Initializes a framework, and offers its best module to the layers above. */
    private <M> Optional<M> initBest(Framework<M> framework) {
        List<Selected<M>> selected = selector.init(framework, services);
        if (selected.isEmpty()) {
            return Optional.empty();
        }
        M best = selected.getFirst().module();
        services.putIfAbsent(framework.moduleType(), best);
        return Optional.of(best);
    }
}
