package org.jmca.core.runtime;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jmca.component.Framework;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selected;
import org.jmca.component.select.Selector;
import org.jmca.core.heap.AllocationLimits;
import org.jmca.core.heap.Allocator;
import org.jmca.core.heap.SegmentExposure;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.mailbox.Mailboxes;
import org.jmca.core.message.Messenger;
import org.jmca.core.net.LaneTracker;
import org.jmca.core.net.MessageRouter;
import org.jmca.core.net.PluginOrdering;
import org.jmca.core.profile.Identity;
import org.jmca.core.progress.ProgressEngine;
import org.jmca.core.progress.ThreadReport;
import org.jmca.core.team.Departures;
import org.jmca.core.team.TeamServices;
import org.jmca.core.team.Teams;
import org.jmca.core.wireup.CoreSettings;
import org.jmca.core.wireup.Directory;
import org.jmca.core.wireup.Introductions;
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

/** Initializes a {@link Stack}'s frameworks, each on the services of those below it, and starts the stack. */
final class Composer {
    private final Stack stack;
    private final Launcher launcher;
    private final CoreSettings settings;
    private final Selector selector;
    private final JobState job;
    private final Directory map;
    private final ProgressEngine progress;
    private final MessageRouter network;
    private final Map<Class<?>, Object> services;
    private final Thread starter = Thread.currentThread();

    Composer(Stack stack, Launcher launcher, CoreSettings settings) {
        this.stack = stack;
        this.launcher = launcher;
        this.settings = settings;
        this.selector = stack.selector;
        this.job = stack.job();
        this.map = stack.map;
        this.progress = stack.progress();
        this.network = stack.network;
        this.services = stack.services;
    }

    void compose() {
        stack.lifecycle().starting();
        attachToLauncher();
        services.put(Job.class, job);
        services.put(JobMap.class, map);
        services.put(Progress.class, progress);
        services.put(Heap.class, stack.heap);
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
        services.put(ClosingPeers.class, stack.closeWatch);
        stack.atomics = initBest(Atomics.FRAMEWORK).orElseThrow();
        composeMessages();
        stack.transfers = initBest(Transfers.FRAMEWORK).orElseThrow();
        stack.ordering = stack.transfers.takesOrdering() && stack.atomics.takesOrdering()
                ? root
                : new PluginOrdering(root, stack.transfers);
        List<Selected<Collectives>> collectives = selector.init(Collectives.FRAMEWORK, services);
        for (Framework<?> framework : selector.frameworks()) {
            if (!CoreSettings.isOwn(framework)) {
                initBest(framework);
            }
        }
        composeTeams(subgroupers, collectives);
        composeHeap();
        stack.survey = new StuckCloseSurvey(
                job, network, settings.closePatience(), () -> ThreadReport.ifWaiting(progress, starter), this::note);
        Identity identity =
                new Identity(job, map.hostName(job.myPe()), stack.teams()::reached, this::note, job::whyEndedEarly);
        job.profiler().prepare(identity, settings.profileFolder());
        start();
    }

    private void composeMessages() {
        Messages module = initBest(Messages.FRAMEWORK).orElseThrow();
        Messenger composed =
                new Messenger(job, progress, network, stack.heap, stack.closeWatch, stack.driver, module, this::note);
        composed.openTeamSpace(settings.messageBuffer(), settings.deadlockTimeout());
        services.put(ByteMessages.Factory.class, composed);
        stack.messenger = composed;
    }

    private void composeTeams(List<Selected<Subgrouper>> subgroupers, List<Selected<Collectives>> collectives) {
        Departures departures = new Departures(job, network);
        stack.mailboxes = new Mailboxes(
                job,
                progress,
                network,
                stack.closeWatch,
                settings.mailboxes(),
                stack.lifecycle(),
                stack.driver,
                this::note);
        stack.teams = new Teams(
                new TeamServices(
                        job,
                        progress,
                        subgroupers,
                        collectives,
                        settings.inlineSize(),
                        departures,
                        stack.driver,
                        stack.mailboxes()),
                map);
    }

    private void composeHeap() {
        var exposure = new SegmentExposure(progress.poller(), network.inUse().values());
        if (settings.hugePages()) {
            stack.heap.useHugePages();
        }
        var limits = new AllocationLimits(Path.of("/"), job.myPe(), settings.maxHeapSize(), stack.machine);
        stack.allocator =
                new Allocator(job, progress, stack.heap, exposure, stack.teams().world(), stack.ordering(), limits);
    }

    /** Tells the user of a long wait, which need not be a mistake. */
    private void note(String text) {
        launcher.report("mca: note: " + text);
    }

    private void start() {
        stack.warnings.connect(network);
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
        stack.lifecycle().started();
        protocols.run(progress);
        stack.teams().meet();
        job.profiler().start();
    }

    /** The next PE in a ring of those that share memory with this one, or -1. */
    private int nextMappedPeer() {
        List<Integer> pes = stack.teams().host().pes();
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
        launcher.attach(new Launcher.Listener() {
            @Override
            public void peerFailed(int pe, String how) {
                job.peerFailed(pe, how, true);
            }

            @Override
            public String describeThreads() {
                List<String> lines = new ArrayList<>(
                        ThreadReport.of(progress, starter).lines().toList());
                stack.messengerIfComposed().ifPresent(messenger -> lines.addAll(messenger.describeAwaited()));
                return String.join("\n", lines);
            }

            @Override
            public List<Attendance> attendance() {
                return stack.teamsIfComposed().map(Teams::attendance).orElse(List.of());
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
        List<String> names = transports.stream().map(Selected::name).toList();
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
