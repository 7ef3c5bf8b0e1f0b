package org.jmca.testkit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jmca.component.Context;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Segment;
import org.jmca.spi.sbgp.PortPairs;

/** One PE's transport on the fabric. */
final class SimTransport implements Transport {
    private static final int SHORTEST_LANDING = 256;
    private static final int BATCH = 32;
    private static final int THRONG = 100;
    private static final int POLLS_PER_DOZE = 2;
    private static final long DOZE_NANOS_PER_PE = 400_000;
    private static final long NEVER = Long.MAX_VALUE / 2;

    /** Not 0, and aligned no better than promised. */
    private static final int PAYLOAD_OFFSET = 24;

    private static final byte STALE = (byte) 0xdb;

    private final Simulation simulation;
    private final SimNode node;
    private final Job job;
    private final Progress progress;
    private final Receiver receiver;
    private final PortPairs portPairs;
    private final FaultSchedule faults;
    private final Thread main = Thread.currentThread();
    private final List<SimLink> outbound = new CopyOnWriteArrayList<>();
    private final List<SimRail> rails = new CopyOnWriteArrayList<>();
    private final Landing place = new Landing();
    private final MemorySegment buffer = Arena.ofAuto().allocate(PAYLOAD_OFFSET + SimLink.LARGEST_PAYLOAD, 64);

    /** When something that is delayed needs a poll, as the last poll saw it. */
    private volatile long nextDue = System.nanoTime() + NEVER;

    private long dueIn;
    private int vainPolls;

    SimTransport(Simulation simulation, SimNode node, Context context) {
        this.simulation = simulation;
        this.node = node;
        this.job = context.get(Job.class);
        this.progress = context.get(Progress.class);
        this.receiver = context.get(Receiver.class);
        this.portPairs = context.get(PortPairs.class);
        this.faults = simulation.faults(node.pe, node.pe, -1);
    }

    @Override
    public boolean reaches(int pe) {
        return pairsTo(pe) > 0 && (pe != node.pe || simulation.options.rails());
    }

    private int pairsTo(int pe) {
        return simulation.options.ports() == null ? 1 : portPairs.to(pe).size();
    }

    @Override
    public Endpoint endpoint(int pe) {
        SimNode peer = simulation.node(pe);
        List<SimRail> toPeer = new ArrayList<>();
        for (int index = 0; simulation.options.rails() && index < pairsTo(pe); index++) {
            toPeer.add(new SimRail(simulation, node, peer, index));
        }
        rails.addAll(toPeer);
        SimLink link = new SimLink(simulation, node, peer, progress, List.<Rail>copyOf(toPeer));
        outbound.add(link);
        return link;
    }

    @Override
    public int poll() {
        long now = System.nanoTime();
        int work = 0;
        if (node.hasNews() || nextDue - now <= 0) {
            node.clearNews();
            dueIn = NEVER;
            if (node.isKilled()) {
                job.fail("the fabric has killed it");
            } else {
                work = deliver(now) + advanceRails(now) + complete();
                reportLosses();
            }
            nextDue = now + dueIn;
        }
        if (work > 0) {
            vainPolls = 0;
        } else if (!simulation.lockstep.foundNothing(node.pe)) {
            dozeIfThronged();
        }
        return work;
    }

    /** A poll never waits in a real transport. But hundreds of PEs that poll leave no time for the one they wait for. */
    private void dozeIfThronged() {
        if (job.nPes() >= THRONG && Thread.currentThread().equals(main) && ++vainPolls % POLLS_PER_DOZE == 0) {
            node.doze(Math.min(job.nPes() * DOZE_NANOS_PER_PE, nextDue - System.nanoTime()));
        }
    }

    private int deliver(long now) {
        int delivered = 0;
        int links = node.inbound.size();
        int first = faults.below(Math.max(1, links));
        for (int i = 0; i < links; i++) {
            SimLink link = node.inbound.get((first + i) % links);
            int most = BATCH - faults.below(BATCH);
            for (SimLink.Message next = link.peek(); next != null; next = link.peek()) {
                if (simulation.lockstep.holds(next.round())) {
                    break;
                }
                if (next.due() - now > 0 || most-- == 0) {
                    dueIn = Math.min(dueIn, next.due() - now);
                    break;
                }
                deliver(link, next);
                delivered++;
            }
        }
        return delivered;
    }

    private void deliver(SimLink link, SimLink.Message message) {
        int length = (int) message.payload().byteSize();
        MemorySegment payload = buffer.asSlice(PAYLOAD_OFFSET, length);
        try {
            payload.copyFrom(message.payload());
        } catch (IllegalStateException freed) {
            job.peerFailed(link.source.pe, "it freed a payload that it had lent");
            return;
        } finally {
            link.remove();
        }
        simulation.lockstep.stirred(node.pe);
        int source = link.source.pe;
        if (!simulation.options.lending() || length < SHORTEST_LANDING || !askForPlace(source, message)) {
            receive(source, message, buffer, PAYLOAD_OFFSET);
        } else if (land(source, message, payload)) {
            receive(source, message, place.memory(), place.offset());
        }
        place.clear();
        payload.fill(STALE); // A receiver that kept the buffer finds rubbish.
    }

    /** Writes the payload to its place in two parts, cut anywhere. Returns false if the receiver withdraws the place. */
    private boolean land(int source, SimLink.Message message, MemorySegment payload) {
        int cut = faults.below((int) payload.byteSize());
        copyToPlace(payload, 0, cut);
        if (!askForPlace(source, message)) {
            return false;
        }
        copyToPlace(payload, cut, payload.byteSize() - cut);
        return true;
    }

    private void copyToPlace(MemorySegment payload, long from, long length) {
        try {
            MemorySegment.copy(payload, from, place.memory(), place.offset() + from, length);
        } catch (IllegalStateException freed) {
            // Nobody can read the place any more.
        }
    }

    private boolean askForPlace(int source, SimLink.Message m) {
        return receiver.landing(
                source, m.tag(), m.a(), m.b(), m.c(), m.d(), (int) m.payload().byteSize(), place);
    }

    private void receive(int source, SimLink.Message m, MemorySegment memory, long offset) {
        receiver.receive(source, m.tag(), m.a(), m.b(), m.c(), m.d(), memory, offset, (int)
                m.payload().byteSize());
    }

    private int advanceRails(long now) {
        int done = 0;
        int count = rails.size();
        int first = faults.below(Math.max(1, count));
        for (int i = 0; i < count; i++) {
            SimRail rail = rails.get((first + i) % count);
            for (int most = BATCH - faults.below(BATCH); most > 0 && rail.advance(now); most--) {
                done++;
            }
            dueIn = Math.min(dueIn, rail.dueIn(now));
        }
        return done;
    }

    private int complete() {
        int count = node.completions.size();
        for (int i = 0; i < count; i++) {
            node.completions.remove().run();
        }
        return count;
    }

    /** Reports a lost peer once all that it had sent is delivered. */
    private void reportLosses() {
        for (SimNode peer : List.copyOf(node.lost)) {
            if (node.inbound.stream().noneMatch(link -> link.source == peer && link.peek() != null)) {
                node.lost.remove(peer);
                job.peerFailed(peer.pe, peer.isKilled() ? "the fabric has killed it" : "it has left the fabric");
            }
        }
    }

    @Override
    public void flush() {
        outbound.forEach(SimLink::flush);
    }

    @Override
    public boolean drained() {
        long now = System.nanoTime();
        return node.isGone()
                || (outbound.stream().allMatch(SimLink::drained)
                        && rails.stream().allMatch(rail -> rail.dueIn(now) == Long.MAX_VALUE));
    }

    @Override
    public boolean arm() {
        node.arm();
        return !node.hasNews() && nextDue - System.nanoTime() > 0;
    }

    @Override
    public void block(long timeoutNanos) {
        node.sleep(Math.min(timeoutNanos, nextDue - System.nanoTime()));
    }

    @Override
    public void wake() {
        node.wake();
    }

    @Override
    public void expose(Segment segment) {
        node.exposed.put(segment.id(), segment.shared().memory());
    }

    @Override
    public void withdraw(Segment segment) {
        node.exposed.remove(segment.id());
    }
}
