package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** Puts and gets by the adapter. Small ones keep to the first rail, and large ones are striped across all. */
final class Rdma implements Writer, Reader {
    /** A stripe is at least this long, since a shorter one costs more than a second rail gains. */
    static final int MIN_STRIPE = 32 * 1024;

    private final Services services;
    private final int pe;
    private final Track[] tracks;

    Rdma(Services services, int pe, List<Rail> rails) {
        this.services = services;
        this.pe = pe;
        this.tracks = new Track[rails.size()];
        for (int i = 0; i < tracks.length; i++) {
            tracks[i] = new Track(rails.get(i));
        }
    }

    @Override
    public void putValue(long location, long value, int width) {
        tracks[0].order.enter();
        Request request = services.puts().take(pe);
        try {
            Elements.store(request.scratch(), 0, value, width);
            tracks[0].put(location, request.scratch(), 0, width, null);
        } finally {
            request.release();
        }
    }

    @Override
    public void put(long location, MemorySegment source, boolean blocking) {
        if (source.byteSize() <= Endpoint.MIN_PAYLOAD) {
            tracks[0].order.enter();
            tracks[0].put(location, source, 0, (int) source.byteSize(), null);
        } else {
            transfer(true, location, source, blocking);
        }
    }

    @Override
    public long getValue(long location, int width) {
        tracks[0].order.enter();
        Request request = services.gets().take(pe);
        try {
            tracks[0].get(location, request.scratch(), 0, width, request);
            request.started();
            request.await();
            return Elements.load(request.scratch(), 0, width);
        } finally {
            request.release();
        }
    }

    @Override
    public void get(long location, MemorySegment destination, boolean blocking) {
        transfer(false, location, destination, blocking);
    }

    private void transfer(boolean put, long location, MemorySegment local, boolean blocking) {
        long size = local.byteSize();
        int used = Math.clamp(size / MIN_STRIPE, 1, tracks.length);
        long stripe = Math.ceilDiv(size, (long) used * Long.BYTES) * Long.BYTES;
        for (int i = 0; i < used; i++) {
            tracks[i].order.enter();
        }
        Request request = (put ? services.puts() : services.gets()).take(pe);
        try {
            long done = 0;
            for (int turn = 0; done < size; turn = (turn + 1) % used) {
                Track track = tracks[turn];
                int length = (int) Math.min(Math.min(stripe, size - done), track.rail.maxTransfer(local));
                if (put) {
                    track.put(location, local, done, length, request);
                } else {
                    track.get(location, local, done, length, request);
                    if (!blocking) {
                        track.order.issued();
                    }
                }
                request.started();
                done += length;
            }
            if (blocking) {
                request.await();
            }
        } finally {
            request.release();
        }
    }

    /** One rail with its lane. */
    private final class Track {
        private final Rail rail;
        private final Lane order;

        Track(Rail rail) {
            this.rail = rail;
            this.order = services.ordering().lane(pe, this, this::flush);
        }

        void put(long location, MemorySegment source, long from, int length, @Nullable Completion released) {
            int segment = Heap.segmentOf(location);
            long offset = Heap.offsetOf(location) + from;
            for (long wait = Progress.START; !rail.tryPut(segment, offset, source, from, length, released); ) {
                wait = services.progress().idle(wait, this);
            }
            order.issued();
        }

        void get(long location, MemorySegment destination, long from, int length, Completion arrived) {
            int segment = Heap.segmentOf(location);
            long offset = Heap.offsetOf(location) + from;
            for (long wait = Progress.START; !rail.tryGet(segment, offset, destination, from, length, arrived); ) {
                wait = services.progress().idle(wait, this);
            }
        }

        private void flush(long ticket) {
            Completion done = _ -> order.completed(ticket);
            for (long wait = Progress.START; !rail.tryFlush(done); ) {
                wait = services.progress().idle(wait, this);
            }
        }

        @Override
        public String toString() {
            return "room on a rail to PE " + pe;
        }
    }
}
