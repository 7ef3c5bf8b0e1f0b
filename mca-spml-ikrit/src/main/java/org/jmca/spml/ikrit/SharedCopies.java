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
    /** A helper sees what it waits for only between chunks, so one takes a few microseconds. */
    private static final long CHUNK = 32 << 10;

    private final Services services;
    private final Heap heap;
    private final long smallest;
    private final Desks desks;

    /** With a {@code smallest} of 0, this PE helps others but asks for no help. */
    SharedCopies(Services services, long smallest) {
        this.services = services;
        this.heap = services.heap();
        this.smallest = smallest == 0 ? Long.MAX_VALUE : smallest;
        this.desks = new Desks(services);
    }

    boolean isWorthSharing(MemorySegment local) {
        return local.byteSize() >= smallest && local.isNative();
    }

    /**
     * Copies between local memory and as much of a neighbour's.
     *
     * @param location where {@code remote} lies in that PE's heap
     */
    void copy(int pe, boolean isPut, MemorySegment local, MemorySegment remote, long location) {
        MemorySegment source = isPut ? local : remote;
        MemorySegment destination = isPut ? remote : local;
        // Helpers know only locations, so no other array may take the place of these two.
        Lock pin = heap.pin();
        pin.lock();
        try {
            long here = local.scope().isAlive() && remote.scope().isAlive() ? heap.locate(local) : Heap.NOWHERE;
            Desk desk = here == Heap.NOWHERE ? null : desks.of(pe);
            if (desk == null || !desk.tryEnter()) {
                destination.copyFrom(source);
                return;
            }
            int chunks = Math.toIntExact(Math.ceilDiv(local.byteSize(), CHUNK));
            int myPe = services.job().myPe();
            desk.offer(myPe, isPut, isPut ? here : location, isPut ? location : here, local.byteSize(), chunks);
            copyWithHelp(desk, source, destination, chunks);
        } finally {
            pin.unlock();
        }
    }

    private void copyWithHelp(Desk desk, MemorySegment source, MemorySegment destination, int chunks) {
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
        }
    }

    private static void copyChunks(MemorySegment source, MemorySegment destination, int first, int end) {
        long from = first * CHUNK;
        MemorySegment.copy(source, from, destination, from, Math.min(end * CHUNK, source.byteSize()) - from);
    }

    /** It throws only once the job has failed or closed, when the desk is of no more use. */
    private void awaitHelpers(Desk desk, int taken) {
        for (long wait = Progress.START; desk.reports() < taken; ) {
            wait = services.progress().idle(wait, "a neighbour's share of a large put or get");
        }
    }

    /** For a thread that waits: copies one chunk of what is on offer, and says whether there was one. */
    boolean help() {
        Desk desk = desks.own();
        int chunk = desk == null ? Desk.NO_CHUNK : desk.takeFromBack();
        if (desk == null || chunk == Desk.NO_CHUNK) {
            return false;
        }
        boolean copied = false;
        try {
            copyChunk(desk, chunk * CHUNK);
            copied = true;
        } catch (RuntimeException e) {
            // It is no fault of this thread's call. The caller copies the chunk itself, and throws if it cannot either.
            services.log().log(Log.INFO, "could not help PE " + desk.caller() + " with a copy: " + e);
        } finally {
            desk.report(copied);
        }
        return true;
    }

    private void copyChunk(Desk desk, long from) {
        int myPe = services.job().myPe();
        long source = desk.source();
        long destination = desk.destination();
        MemorySegment.copy(
                services.network().map(desk.isPut() ? desk.caller() : myPe, Heap.segmentOf(source)),
                Heap.offsetOf(source) + from,
                services.network().map(desk.isPut() ? myPe : desk.caller(), Heap.segmentOf(destination)),
                Heap.offsetOf(destination) + from,
                Math.min(CHUNK, desk.length() - from));
    }

    void close() {
        desks.close();
    }
}
