package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;
import org.jmca.component.Log;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Progress;

/**
 * Large puts and gets between the symmetric arrays of two neighbours. One core cannot use all of a machine's memory
 * bandwidth, so the target's threads copy a share if they are only waiting. The caller never waits for one to begin.
 */
final class SharedCopies {
    private final Services services;
    private final Heap heap;
    private final long smallest;
    private final Desks desks;

    /** With a {@code smallest} of 0, nothing is worth sharing. */
    SharedCopies(Services services, Desks desks, long smallest) {
        this.services = services;
        this.heap = services.heap();
        this.smallest = smallest == 0 ? Long.MAX_VALUE : smallest;
        this.desks = desks;
    }

    boolean isWorthSharing(MemorySegment local) {
        return local.byteSize() >= smallest;
    }

    /**
     * Copies between local memory and as much of a neighbour's, unless it finds that the neighbour cannot be asked.
     *
     * @param there where {@code remote} lies in that PE's heap
     */
    boolean tryCopy(int pe, boolean isPut, MemorySegment local, MemorySegment remote, long there) {
        long here = heap.locate(local);
        Desk desk = here == Heap.NOWHERE ? null : desks.of(pe);
        if (desk == null) {
            return false;
        }
        // Helpers know only locations, so no other array may take the place of these two.
        Lock pin = heap.pin();
        pin.lock();
        try {
            if (!local.scope().isAlive() || !remote.scope().isAlive() || !desk.tryEnter()) {
                return false;
            }
            int chunks = Math.toIntExact(Math.ceilDiv(local.byteSize(), Desk.CHUNK));
            int myPe = services.job().myPe();
            desk.offer(myPe, isPut, isPut ? here : there, isPut ? there : here, local.byteSize(), chunks);
            int helped = copyWithHelp(desk, isPut ? local : remote, isPut ? remote : local, chunks);
            if (services.log().enabled(Log.TRACE)) {
                services.log().log(Log.TRACE, "PE " + pe + " copied " + helped + " of " + chunks + " chunks");
            }
            return true;
        } finally {
            pin.unlock();
        }
    }

    /** Returns how many chunks the helpers have saved this thread. */
    private int copyWithHelp(Desk desk, MemorySegment source, MemorySegment destination, int chunks) {
        int done = 0;
        boolean helpersFailed;
        try {
            for (int end; (end = desk.takeFromFront()) > done; done = end) {
                copyChunks(source, destination, done, end);
            }
        } finally {
            awaitHelpers(desk, chunks - desk.withdraw());
            helpersFailed = desk.anyFailed();
            desk.leave();
        }
        if (helpersFailed) {
            copyChunks(source, destination, done, chunks);
            return 0;
        }
        return chunks - done;
    }

    private static void copyChunks(MemorySegment source, MemorySegment destination, int first, int end) {
        long from = first * Desk.CHUNK;
        MemorySegment.copy(source, from, destination, from, Math.min(end * Desk.CHUNK, source.byteSize()) - from);
    }

    /**
     * It throws only if the job has failed or this PE is closing. The desk then stays taken, and later callers copy
     * alone, since a late helper would mistake their offer for this one.
     */
    private void awaitHelpers(Desk desk, int taken) {
        for (long wait = Progress.START; desk.reports() < taken; ) {
            wait = services.progress().idle(wait, "a neighbour's share of a large put or get");
        }
    }
}
