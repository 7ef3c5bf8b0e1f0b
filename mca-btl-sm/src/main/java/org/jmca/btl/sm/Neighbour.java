package org.jmca.btl.sm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jmca.component.Log;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.job.SharedMemory.Handle;
import org.jspecify.annotations.Nullable;

/** A PE of this host. Its inbox, its ring and each of its heap segments are taken up on first use. */
final class Neighbour implements Endpoint {
    private final int pe;
    private final Inbox.Shape shape;
    private final Job job;
    private final JobMap map;
    private final Log log;

    /** Told once, from any context, that the peer is gone, and how. */
    private final Consumer<String> onLoss;

    /** By segment id. Copied on change, so that a look-up takes no lock. */
    private volatile @Nullable SharedMemory[] segments = {};

    private @Nullable CompletableFuture<?> lookUp;
    private @Nullable Inbox inbox;
    private Ring.@Nullable Writer writer;
    private @Nullable String refusal;

    Neighbour(int pe, Inbox.Shape shape, Job job, JobMap map, Log log, Consumer<String> onLoss) {
        this.pe = pe;
        this.shape = shape;
        this.job = job;
        this.map = map;
        this.log = log;
        this.onLoss = onLoss;
    }

    @Override
    public int maxPayload() {
        return Ring.maxPayload(shape.ringCapacity());
    }

    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        Inbox target;
        synchronized (this) {
            target = inbox();
            if (target == null) {
                return false;
            }
            if (writer == null) {
                writer = target.join(job.myPe());
            }
            if (!writer.tryWrite(tag, a, b, c, d, payload, offset, length)) {
                return false;
            }
        }
        target.wake();
        return true;
    }

    @Override
    public boolean isMapped() {
        return true;
    }

    @Override
    public MemorySegment map(int segment) {
        SharedMemory mapped = mapped(segment);
        return (mapped != null ? mapped : mapNow(segment, Cards.inboxOf(map, pe))).memory();
    }

    private @Nullable SharedMemory mapped(int segment) {
        @Nullable SharedMemory[] known = segments;
        return segment < known.length ? known[segment] : null;
    }

    /** The caller has waited for the launcher outside the monitor, which progress context needs too. */
    private synchronized SharedMemory mapNow(int segment, Handle itsInbox) {
        SharedMemory mapped = mapped(Objects.checkIndex(segment, Heap.MAX_SEGMENTS));
        if (mapped != null) {
            return mapped;
        }
        if (inbox == null && refusal == null) {
            openInbox(itsInbox);
        }
        Inbox target = inbox();
        Handle handle = target == null ? null : target.segment(segment);
        if (target == null || handle == null) {
            throw cannotMap(segment, "it has no such segment", false);
        }
        try {
            mapped = SharedMemory.open(handle);
        } catch (IOException e) {
            // A peer that only frees a segment retracts it first.
            boolean leaving = !handle.isOffered() && handle.equals(target.segment(segment));
            throw cannotMap(segment, String.valueOf(e.getMessage()), leaving);
        }
        setSegment(segment, mapped);
        return mapped;
    }

    private RuntimeException cannotMap(int segment, String why, boolean peerIsLeaving) {
        watch();
        if (peerIsLeaving && refusal == null) {
            lose("it has given up its memory");
        }
        if (refusal != null) {
            // Without waiting for a poll, so that core can turn the exception into that of a failed peer.
            job.peerFailed(pe, refusal);
        }
        return job.error("cannot map heap segment " + segment + " of PE " + pe + ": "
                + Objects.requireNonNullElse(refusal, why));
    }

    synchronized void unmap(int segment) {
        SharedMemory mapped = mapped(segment);
        if (mapped != null) {
            setSegment(segment, null);
            mapped.close();
        }
    }

    private void setSegment(int segment, @Nullable SharedMemory memory) {
        @Nullable SharedMemory[] changed = Arrays.copyOf(segments, Math.max(segments.length, segment + 1));
        changed[segment] = memory;
        segments = changed;
    }

    @Override
    public synchronized void watch() {
        Inbox target = inbox();
        if (target != null && !target.handle().isOffered()) {
            lose(target.isClosed() ? "it has left the job" : "its process has ended");
        }
    }

    /** The peer's inbox, or null if it is out of reach or the launcher has yet to say where it is. */
    private @Nullable Inbox inbox() {
        if (inbox == null && refusal == null) {
            if (lookUp == null) {
                lookUp = Cards.fetch(map, pe);
            }
            if (lookUp.isDone()) {
                openInbox(Cards.inboxOf(map, pe));
            }
        }
        return refusal == null ? inbox : null;
    }

    private void openInbox(Handle handle) {
        try {
            inbox = Inbox.open(handle, shape);
            if (log.enabled(Log.INFO)) {
                log.log(Log.INFO, "mapped the inbox of PE " + pe + ", process " + handle.pid());
            }
        } catch (IOException e) {
            if (handle.isOffered()) {
                refusal = e.getMessage();
                job.fail("no shared memory with PE " + pe + " (" + refusal + "); btl=^sm does without");
            } else {
                lose("its process has ended or left the job (" + e.getMessage() + ")");
            }
        }
    }

    private void lose(String how) {
        refusal = how;
        onLoss.accept(how);
    }

    synchronized void close() {
        refusal = "this PE has closed";
        for (int segment = 0; segment < segments.length; segment++) {
            unmap(segment);
        }
        if (inbox != null) {
            inbox.close();
        }
    }
}
