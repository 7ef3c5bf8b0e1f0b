package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.BitSet;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a failure or an {@code exit}. Each PE that learns of one tells the PEs at distances 1, 2, 4... on both sides,
 * so the news goes round dead PEs in a logarithmic number of hops. It also tells all that it has sent to, since they
 * would otherwise see it leave and blame it.
 */
public final class Notices implements Receiver, Progress.Task {
    /** How long to try a peer that has no room, which is likely dead. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final JobState job;
    private final MessageRouter network;
    private final int tag;
    private volatile boolean finished;
    private @Nullable BitSet untold;
    private long deadline;

    public Notices(JobState job, MessageRouter network) {
        this.job = job;
        this.network = network;
        this.tag = network.register("core.notices", this, true);
    }

    @Override
    public void receive(
            int source,
            int kind,
            long pe,
            long status,
            long reported,
            long d,
            MemorySegment buffer,
            long at,
            int length) {
        String text = Texts.decode(buffer, at, length);
        job.end(new Ending(Ending.Kind.values()[kind], (int) pe, (int) status, text, reported != 0));
    }

    @Override
    public int run() {
        Ending ending = job.ending();
        return ending == null || finished ? 0 : spread(ending);
    }

    @Override
    public boolean runsOnRequest() {
        return true;
    }

    @Override
    public boolean pending() {
        return job.ending() != null && !finished;
    }

    private int spread(Ending ending) {
        if (untold == null) {
            untold = audience(ending);
            deadline = System.nanoTime() + PATIENCE.toNanos();
        }
        finished = untold.isEmpty() || System.nanoTime() - deadline > 0;
        int before = untold.cardinality();
        for (int pe = untold.nextSetBit(0); pe >= 0; pe = untold.nextSetBit(pe + 1)) {
            untold.set(pe, !job.isLost(pe) && !tell(pe, ending));
        }
        return before - untold.cardinality();
    }

    private boolean tell(int pe, Ending ending) {
        MemorySegment text = Texts.encode(ending.text());
        int kind = tag | ending.kind().ordinal();
        try {
            return network.endpoint(pe)
                    .trySend(kind, ending.pe(), ending.status(), ending.reported() ? 1 : 0, 0, text, 0, (int)
                            text.byteSize());
        } catch (RuntimeException unreachable) {
            return true; // Other PEs tell it too, if it lives.
        }
    }

    private BitSet audience(Ending ending) {
        BitSet pes = new BitSet();
        int size = job.nPes();
        for (int distance = 1; distance < size; distance *= 2) {
            pes.set((job.myPe() + distance) % size);
            pes.set(Math.floorMod(job.myPe() - distance, size));
        }
        for (int pe = 0; pe < size; pe++) {
            if (network.hasSentTo(pe)) {
                pes.set(pe);
            }
        }
        pes.clear(job.myPe());
        if (!isNewsToItsSubject(ending)) {
            pes.clear(ending.pe());
        }
        return pes;
    }

    /**
     * A PE that one peer cannot reach may be alive, and would then blame those that leave. It is likely dead, though,
     * and a message to a dead PE can hold up {@code close}, so only its two neighbours try.
     */
    private boolean isNewsToItsSubject(Ending ending) {
        int distance = Math.abs(ending.pe() - job.myPe());
        return switch (ending.kind()) {
            case DEADLOCK -> true;
            case FAILURE -> !ending.reported() && (distance == 1 || distance == job.nPes() - 1);
            case EXIT -> false;
        };
    }
}
