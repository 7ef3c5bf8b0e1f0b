package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.Pools;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.component.Log;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reducer;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Progress;

/** Runs all groups' requests from the progress engine: when a message arrives, and when a transport may have room. */
public final class Engine implements Collectives, Receiver, Progress.Task {
    final Settings settings;
    final Network network;
    final Channel channel;
    final Pools pools;
    final Log log;
    final Reducer reducer = new Reducer();

    private final int myPe;
    private final Progress progress;
    private final LongMap<GroupQueues> groups = new LongMap<>();

    /** The closed groups for which messages may yet come, and which must not be taken for groups about to be joined. */
    private final Set<Long> closedAfterMismatch = new HashSet<>();

    private final ArrayDeque<Request> retries = new ArrayDeque<>();
    private volatile boolean hasRetries;
    private long leakedCredits;
    private boolean abandoned;

    public Engine(Settings settings, int myPe, Network network, Progress progress, Log log) {
        this.settings = settings;
        this.myPe = myPe;
        this.network = network;
        this.progress = progress;
        this.log = log;
        pools = new Pools(settings);
        channel = network.channel("bcol/iboffload", this);
    }

    @Override
    public boolean reducesShorts() {
        return true;
    }

    @Override
    public boolean serves(List<Integer> pes) {
        return true;
    }

    @Override
    public synchronized Group join(long id, List<Integer> pes) {
        int[] members = new int[pes.size()];
        for (int i = 0; i < members.length; i++) {
            members[i] = pes.get(i);
        }
        GroupQueues links = linksOf(id);
        OffloadGroup group = new OffloadGroup(this, links, members, pes.indexOf(myPe));
        links.joined(List.copyOf(pes), group);
        return group;
    }

    synchronized void leave(GroupQueues links) {
        if (groups.get(links.group) != null) {
            groups.remove(links.group);
            OffloadGroup member = links.member();
            abandoned |= member != null && member.isCutShort();
            if (member != null && member.hasMismatched()) {
                closedAfterMismatch.add(links.group);
            }
            links.dropEarlyMessages();
            leakedCredits += links.heldCredits();
            if (log.enabled(Log.INFO)) {
                log.log(Log.INFO, "group " + links.group + " talked to " + links.count() + " peers");
            }
        }
    }

    @Override
    public synchronized void receive(
            int source,
            int kind,
            long group,
            long step,
            long credits,
            long position,
            MemorySegment buffer,
            long offset,
            int length) {
        Queue queue = Queue.ofKind(source, kind);
        if (log.enabled(Log.TRACE)) {
            log.log(
                    Log.TRACE,
                    queue + " from PE " + source + ": group " + group + ", step " + step + ", credits 0x"
                            + Long.toHexString(credits) + ", " + length + " bytes at " + position);
        }
        // Credits return only to a PE that has sent to that group, and so has closed it.
        if (groups.get(group) == null && (PeerQueues.returnsCredits(credits) || closedAfterMismatch.contains(group))) {
            return; // Core reports a member that goes on.
        }
        GroupQueues links = linksOf(group);
        PeerQueues link = links.to(source);
        OffloadGroup member = links.member();
        if (member != null && member.isAbandoned()) {
            return;
        }
        link.refund(credits, step);
        if (queue == Queue.LARGE) {
            Task wait = link.receiving.peek();
            if (member == null || wait == null) {
                throw new CorruptMessage(source, "it has data that nobody asked for");
            }
            member.data.runner.deliverPiece(wait, step, position, buffer, offset, length);
        } else if (queue != Queue.CREDIT) {
            admit(link, queue, buffer, offset, length);
            if (member == null || !offer(member, link, queue, step, position, buffer, offset, length)) {
                keep(link, queue, step, position, buffer, offset, length);
            }
        }
        if (member != null) {
            member.run();
        }
    }

    @Override
    public synchronized boolean landing(
            int source, int kind, long group, long step, long credits, long position, int length, Landing place) {
        GroupQueues links = kind == Queue.LARGE.index ? groups.get(group) : null;
        OffloadGroup member = links == null ? null : links.member();
        Task wait = links == null ? null : links.to(source).receiving.peek();
        return member != null && wait != null && member.data.runner.landing(wait, step, position, length, place);
    }

    /** Has a request run again after the next poll. */
    void retry(Request request) {
        if (!request.queued) {
            request.queued = true;
            retries.add(request);
        }
        if (!hasRetries) {
            hasRetries = true;
            progress.runSoon();
        }
    }

    @Override
    public int run() {
        return hasRetries ? runRetries() : 0;
    }

    @Override
    public boolean pending() {
        return hasRetries;
    }

    /** Reports leaks, unless a step was cut short, as by a failure: that one still has its fragments and credits. */
    public synchronized void shutDown() {
        for (GroupQueues links : List.copyOf(groups.values())) {
            leave(links);
        }
        if (log.enabled(Log.INFO)) {
            log.log(Log.INFO, pools.toString());
        }
        if ((pools.fragmentsInUse() > 0 || leakedCredits > 0) && !abandoned) {
            log.warn("leaked " + pools.fragmentsInUse() + " fragments and " + leakedCredits
                    + " credits. This is a bug in JMCA: please report it.");
        }
        pools.close();
    }

    private synchronized int runRetries() {
        int worked = 0;
        for (int count = retries.size(); count > 0; count--) {
            Request request = retries.remove();
            request.queued = false;
            worked += request.retry() ? 1 : 0;
        }
        hasRetries = !retries.isEmpty();
        return worked;
    }

    private GroupQueues linksOf(long group) {
        GroupQueues links = groups.get(group);
        if (links == null) {
            links = new GroupQueues(this, group);
            groups.add(group, links);
        }
        return links;
    }

    private void admit(PeerQueues link, Queue queue, MemorySegment buffer, long offset, int length) {
        if (!link.window(queue).admit()) {
            throw new CorruptMessage(link.pe, "its sender had no credit");
        }
        if (queue == Queue.BARRIER ? !isEnvelope(buffer, offset, length) : link.queueFor(length) != queue) {
            throw new CorruptMessage(link.pe, "its " + length + " bytes are no message of the " + queue + " queue");
        }
    }

    private static boolean isEnvelope(MemorySegment buffer, long offset, int length) {
        return length >= Envelope.MIN_BYTES && Envelope.sizeAt(buffer, offset) == length;
    }

    /** Says whether an eager message is dealt with: its wait has taken it, or a mismatch has ended its step. */
    private static boolean offer(
            OffloadGroup member,
            PeerQueues link,
            Queue queue,
            long step,
            long label,
            MemorySegment buffer,
            long offset,
            int length) {
        if (queue == Queue.REGULAR && member.isStale(step)) {
            link.consumed(queue);
            return true;
        }
        Request request = queue == Queue.BARRIER ? member.envelopes : member.data;
        Task wait = request.waiting(link, queue);
        if (wait == null || !request.runner.accepts(wait, step, label, length)) {
            return false;
        }
        request.runner.deliver(wait, step, buffer, offset, length);
        return true;
    }

    private void keep(
            PeerQueues link, Queue queue, long step, long label, MemorySegment buffer, long offset, int length) {
        Fragment fragment = pools.of(queue).take();
        Copies.copy(buffer, offset, fragment.memory, 0, length);
        fragment.length = length;
        fragment.step = step;
        fragment.label = label;
        link.window(queue).early.add(fragment);
    }
}
