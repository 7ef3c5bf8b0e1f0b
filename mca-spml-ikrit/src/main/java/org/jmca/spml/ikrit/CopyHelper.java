package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.jmca.component.Log;
import org.jmca.spi.job.Heap;

/** The target's side of {@link SharedCopies}: the chore of a thread that waits. */
final class CopyHelper {
    /** A chunk that takes this long has probably lost its core, and has held up the caller. */
    private static final long STALL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);
    /** Nobody helps for this many times as long as a stall took, so that stalls cost callers a few percent at most. */
    private static final int REST_FACTOR = 32;

    private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Services services;
    private final Desks desks;
    private volatile long restEnds = System.nanoTime();

    CopyHelper(Services services, Desks desks) {
        this.services = services;
        this.desks = desks;
    }

    /** Copies one chunk of what is on offer, and says whether there was one. */
    boolean help() {
        Desk desk = desks.own();
        if (desk == null || !desk.hasOffer()) {
            return false;
        }
        long began = System.nanoTime();
        int chunk = began - restEnds < 0 ? Desk.NO_CHUNK : desk.takeFromBack();
        if (chunk == Desk.NO_CHUNK) {
            return false;
        }
        copyAndReport(desk, chunk);
        long ended = System.nanoTime();
        if (ended - began > STALL_NANOS) {
            restEnds = ended + Math.min(REST_FACTOR * (ended - began), LONGEST_REST_NANOS);
        }
        return true;
    }

    private void copyAndReport(Desk desk, int chunk) {
        boolean copied = false;
        try {
            copy(desk, chunk * Desk.CHUNK);
            copied = true;
        } catch (RuntimeException e) {
            // It is no fault of this thread's call. The caller copies the chunk itself, and throws if it cannot either.
            services.log().log(Log.INFO, "could not help PE " + desk.caller() + " with a copy: " + e);
        } finally {
            desk.report(copied);
        }
    }

    private void copy(Desk desk, long from) {
        int myPe = services.job().myPe();
        long source = desk.source();
        long destination = desk.destination();
        MemorySegment.copy(
                services.network().map(desk.isPut() ? desk.caller() : myPe, Heap.segmentOf(source)),
                Heap.offsetOf(source) + from,
                services.network().map(desk.isPut() ? myPe : desk.caller(), Heap.segmentOf(destination)),
                Heap.offsetOf(destination) + from,
                Math.min(Desk.CHUNK, desk.length() - from));
    }
}
