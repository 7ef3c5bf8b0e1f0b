package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.job.Lane;
import org.jmca.spi.protocol.RequestPool;

/** Puts as active messages. None is acknowledged by itself: the lane's marker vouches for all before it. */
public final class MessageWriter implements Writer {
    private final RequestPool<Transfer> pool;
    private final PutPath path;
    private final Lane lane;

    public MessageWriter(RmaServices services, PutPath path, Lane lane) {
        this.pool = services.puts();
        this.path = path;
        this.lane = lane;
    }

    @Override
    public void putValue(long location, long value, int width) {
        lane.enter();
        path.send(Wire.PUT_VALUE, location, value, Wire.shape(width, width), MemorySegment.NULL, 0, 0);
        lane.issued();
    }

    @Override
    public void put(long location, MemorySegment source, boolean blocking) {
        if (path.endpoint.borrows(source, pieceAt(source, 0))) {
            lend(location, source, blocking);
        } else {
            copy(location, 0, source, 1);
        }
    }

    /** Has the transport copy the source. A stride of 0 means that the elements are contiguous. */
    void copy(long location, long stride, MemorySegment source, int width) {
        lane.enter();
        for (long done = 0; done < source.byteSize(); done += path.maxPiece) {
            int length = pieceAt(source, done);
            long at = Wire.advance(location, stride, width, done);
            path.send(Wire.PUT, at, stride, Wire.shape(width, length), source, done, length);
            lane.issued();
        }
    }

    private void lend(long location, MemorySegment source, boolean blocking) {
        lane.enter();
        try (Transfer request = pool.take(path.target)) {
            if (!blocking) {
                request.detach(null);
            }
            for (long done = 0; done < source.byteSize(); done += path.maxPiece) {
                int length = pieceAt(source, done);
                long at = Wire.advance(location, 0, 1, done);
                path.lend(Wire.PUT, at, 0, Wire.shape(1, length), source, done, length, request);
                request.started();
                lane.issued();
            }
            if (blocking) {
                request.await();
            }
        }
    }

    private int pieceAt(MemorySegment source, long done) {
        return (int) Math.min(path.maxPiece, source.byteSize() - done);
    }
}
