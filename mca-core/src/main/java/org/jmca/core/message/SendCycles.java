package org.jmca.core.message;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jmca.core.lifecycle.CallSite;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.team.AsyncDriver;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;

/**
 * Finds PEs that wait in {@code send} for each other, by edge chasing: a PE whose send has stalled sends a probe to its
 * target, which passes it on if it holds that message back and has a stalled send too. Only the probe of a cycle's lowest
 * PE gets round.
 *
 * <p>A cycle is a deadlock only if no PE in it has another thread, which might yet receive. Then the lowest PE's send
 * throws, or both of a pair's. Any other cycle gets one note, and goes on waiting for as long as
 * such a thread lives.
 */
final class SendCycles implements Receiver {
    private static final int PROBE = 0;
    private static final int DEADLOCK = 1;
    private static final int LAPS_BEFORE_NOTE = 5;

    private final JobState job;
    private final AsyncDriver callbacks;
    private final Channel channel;
    private final List<Messenger.Space> spaces;
    private final Consumer<String> note;

    // Guarded by this.
    private final List<Stall> stalls = new ArrayList<>();
    private int stallCount;

    /** A send that has waited long. Only its own thread calls its methods. */
    final class Stall implements AutoCloseable {
        private final MessageCall call;
        private final Messenger.Space space;
        private final int number;
        private long lastProbe = System.nanoTime();
        private boolean noted;
        private volatile boolean onlyThread;
        private volatile int laps;
        private volatile String cycle = "";

        private Stall(MessageCall call, Messenger.Space space, int number) {
            this.call = call;
            this.space = space;
            this.number = number;
        }

        /** How often {@link #searchIfDue} wants to be called. */
        long period() {
            return space.deadlockTimeout().toNanos() / 4;
        }

        void searchIfDue() {
            onlyThread = ApplicationThreads.isCallerTheOnlyOne(callbacks);
            if (laps >= LAPS_BEFORE_NOTE && !noted) {
                noted = true;
                note.accept(cycle + ". That is a deadlock unless another thread receives. " + remedy()
                        + CallSite.of(new Throwable().getStackTrace()).describe(job.myPe()));
            }
            if (System.nanoTime() - lastProbe >= space.deadlockTimeout().toNanos()) {
                lastProbe = System.nanoTime();
                probe((long) number << Integer.SIZE | job.myPe(), 1, true);
            }
        }

        @Override
        public void close() {
            synchronized (SendCycles.this) {
                stalls.remove(this);
            }
        }

        private void probe(long origin, long hops, boolean onlyThreads) {
            long send = (long) call.request.sendId() << Integer.SIZE | space.number();
            channel.post(call.pe, PROBE, origin, hops, onlyThreads && onlyThread ? 1 : 0, send);
        }

        private String remedy() {
            return "Receive before sending more, use sendReceive or sendAsync, or raise " + space.bufferParameter()
                    + " (now " + space.buffer() + " bytes)";
        }

        private void fail(String who) {
            call.cancel(() -> job.error("deadlock: " + who + ". The message was not sent. " + remedy()));
        }
    }

    SendCycles(
            JobState job, Network network, AsyncDriver callbacks, List<Messenger.Space> spaces, Consumer<String> note) {
        this.job = job;
        this.callbacks = callbacks;
        this.spaces = spaces;
        this.note = note;
        this.channel = network.channel("core.cycles", this);
    }

    synchronized Stall stall(MessageCall send, Messenger.Space space) {
        stalls.add(new Stall(send, space, ++stallCount));
        return stalls.getLast();
    }

    @Override
    public synchronized void receive(
            int source,
            int kind,
            long origin,
            long hops,
            long onlyThreads,
            long send,
            MemorySegment b,
            long at,
            int n) {
        if (stalls.isEmpty()) {
            return;
        }
        if (kind == DEADLOCK) {
            stalls.getFirst().fail(describe(source, source, 2));
        } else if (spaces.get((int) send).messages().holdsBack(source, (int) (send >> Integer.SIZE))) {
            onProbe(source, origin, hops, onlyThreads != 0);
        }
    }

    private void onProbe(int source, long origin, long hops, boolean onlyThreads) {
        int originPe = (int) origin;
        if (originPe == job.myPe()) {
            for (Stall stall : stalls) {
                if (stall.number == origin >> Integer.SIZE) {
                    onLap(stall, source, hops, onlyThreads);
                }
            }
        } else if (originPe < job.myPe() && hops < job.nPes()) {
            stalls.getFirst().probe(origin, hops + 1, onlyThreads);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only progress context writes it.
    private void onLap(Stall stall, int lastPe, long length, boolean onlyThreads) {
        String cycle = describe(stall.call.pe, lastPe, length);
        if (!onlyThreads) {
            stall.cycle = cycle;
            stall.laps++;
            return;
        }
        if (length == 2) {
            // Ahead of this PE's withdrawal, so that the peer withdraws before this PE can receive its message.
            channel.post(lastPe, DEADLOCK, 0, 0, 0, 0);
        }
        stall.fail(cycle);
    }

    private String describe(int target, int lastPe, long length) {
        int myPe = job.myPe();
        if (length == 1) {
            return "PE " + myPe + " waits in send for itself to receive";
        }
        if (length == 2) {
            return "PE " + Math.min(myPe, target) + " and PE " + Math.max(myPe, target)
                    + " each wait in send for the other to receive";
        }
        return "PE " + myPe + " waits in send for PE " + target + " to receive, and so on round a cycle of " + length
                + " PEs, in which PE " + lastPe + " waits for PE " + myPe;
    }
}
