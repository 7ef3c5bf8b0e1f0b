package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.Lane;
import org.jmca.spi.protocol.CreditWindow;

/** Gets as active messages. Each asks for one reply's worth, and the replies come in the order asked. */
public final class MessageReader implements Reader {
    private final RmaServices services;
    private final CreditWindow window;
    private final int pe;
    private final Lane lane;
    private final int maxPiece;

    public MessageReader(RmaServices services, GetReplies replies, int pe, Lane lane) {
        this.services = services;
        this.window = replies.windowOf(pe);
        this.pe = pe;
        this.lane = lane;
        this.maxPiece = services.network().endpoint(pe).maxPayload();
    }

    @Override
    public long getValue(long location, int width) {
        lane.enter();
        try (Transfer request = services.gets().take(pe)) {
            request.replyCost = 1;
            request.expectValue();
            ask(request, Wire.GET_VALUE, location, 0, Wire.shape(width, width));
            return request.await();
        }
    }

    @Override
    public void get(long location, MemorySegment destination, boolean blocking) {
        get(location, 0, destination, 1, blocking);
    }

    void getStrided(long location, long stride, MemorySegment destination, int width) {
        get(location, stride, destination, width, true);
    }

    private void get(long location, long stride, MemorySegment destination, int width, boolean blocking) {
        int piece = stride == 0 ? maxPiece : Math.min(maxPiece, Wire.MAX_PACKED);
        lane.enter();
        try (Transfer request = services.gets().take(pe)) {
            request.replyCost = stride == 0 ? 1 : GetReplies.PACKED_COST;
            if (!blocking) {
                request.detach(lane);
            }
            request.expectData(destination, piece);
            for (long done = 0; done < destination.byteSize(); done += piece) {
                int length = (int) Math.min(piece, destination.byteSize() - done);
                ask(request, Wire.GET, Wire.advance(location, stride, width, done), stride, Wire.shape(width, length));
            }
            if (blocking) {
                request.await();
            }
        }
    }

    private void ask(Transfer request, int kind, long location, long stride, long shape) {
        window.take(request.replyCost, services.progress(), request);
        services.channel().send(pe, kind, request.id(), location, stride, shape);
        request.started();
    }
}
