package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.Lane;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.spml.Route;

/** Gathers and scatters as active messages, each with many elements. They go straight to their {@link IndexedTarget}. */
public final class IndexedTransfers {
    private final RmaServices services;
    private final CreditWindow window;
    private final int pe;
    private final Lane lane;

    /** The words in one message. It is even, so that no pair is cut. */
    private final int maxWords;

    public IndexedTransfers(RmaServices services, GetReplies replies, int pe, Lane lane) {
        this.services = services;
        this.window = replies.windowOf(pe);
        this.pe = pe;
        this.lane = lane;
        this.maxWords = (Math.min(services.network().endpoint(pe).maxPayload(), Wire.MAX_INDEXED) / Long.BYTES) & -2;
    }

    /** Each reply overwrites the indices that it answers. */
    void gather(long location, int width, long[] words, int from, int count, Route.Arrivals arrivals) {
        MemorySegment all = MemorySegment.ofArray(words);
        lane.enter();
        for (int done = 0; done < count; done += maxWords) {
            int length = Math.min(maxWords, count - done) * Long.BYTES;
            MemorySegment piece = all.asSlice((long) (from + done) * Long.BYTES, length);
            try (Transfer request = services.gets().take(pe)) {
                request.reportTo(arrivals, length / Long.BYTES);
                request.replyCost = Math.ceilDiv(length, GetReplies.GATHERED_BYTES_PER_COST);
                request.expectData(piece, length);
                window.take(request.replyCost, services.progress(), request);
                services.channel().send(pe, Wire.GATHER, request.id(), location, 0, width, piece, 0, length);
                request.started();
            }
        }
    }

    void scatter(long location, int width, long[] pairs, int from, int count) {
        MemorySegment all = MemorySegment.ofArray(pairs);
        lane.enter();
        for (int done = 0; done < 2 * count; done += maxWords) {
            int length = Math.min(maxWords, 2 * count - done) * Long.BYTES;
            long at = (long) (from + done) * Long.BYTES;
            services.channel().send(pe, Wire.SCATTER, 0, location, 0, width, all, at, length);
            lane.issued();
        }
    }
}
