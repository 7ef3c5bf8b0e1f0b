package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.job.Lane;

/** Puts as active messages. None is acknowledged by itself: the lane's marker vouches for all before it. */
final class MessageWriter implements Writer {
    private final RequestPool pool;
    private final MessageLane lane;
    private final Lane order;
    private final Endpoint endpoint;
    private final int maxPiece;

    MessageWriter(Services services, MessageLane lane) {
        this.pool = services.puts();
        this.lane = lane;
        this.order = lane.order();
        this.endpoint = services.network().endpoint(lane.firstHop());
        this.maxPiece = Math.min(endpoint.maxPayload(), lane.isRelayed() ? RelayCredit.MAX_PIECE : Integer.MAX_VALUE);
    }

    MessageLane lane() {
        return lane;
    }

    @Override
    public void putValue(long location, long value, int width) {
        order.enter();
        lane.send(Wire.PUT_VALUE, location, value, Wire.shape(width, width), MemorySegment.NULL, 0, 0);
        order.issued();
    }

    @Override
    public void put(long location, MemorySegment source, boolean blocking) {
        if (endpoint.borrows(source, pieceAt(source, 0))) {
            lend(location, source, blocking);
        } else {
            copy(location, 0, source, 1);
        }
    }

    void putStrided(long location, long stride, MemorySegment source, int width) {
        copy(location, stride, source, width);
    }

    private void copy(long location, long stride, MemorySegment source, int width) {
        order.enter();
        for (long done = 0; done < source.byteSize(); done += maxPiece) {
            int length = pieceAt(source, done);
            long at = Wire.advance(location, stride, width, done);
            lane.send(Wire.PUT, at, stride, Wire.shape(width, length), source, done, length);
            order.issued();
        }
    }

    private void lend(long location, MemorySegment source, boolean blocking) {
        order.enter();
        Request request = pool.take(lane.firstHop());
        if (!blocking) {
            request.bePatient();
        }
        try {
            for (long done = 0; done < source.byteSize(); done += maxPiece) {
                int length = pieceAt(source, done);
                long at = Wire.advance(location, 0, 1, done);
                lane.lend(Wire.PUT, at, 0, Wire.shape(1, length), source, done, length, request);
                request.started();
                order.issued();
            }
            if (blocking) {
                request.await();
            }
        } finally {
            request.release();
        }
    }

    private int pieceAt(MemorySegment source, long done) {
        return (int) Math.min(maxPiece, source.byteSize() - done);
    }
}
