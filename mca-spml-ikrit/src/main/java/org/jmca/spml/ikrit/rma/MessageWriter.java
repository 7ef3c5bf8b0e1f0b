package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.btl.Endpoint;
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

    /** Only an async put's source is sure not to change. The kernel could tear an element that changes as it reads. */
    @Override
    public void put(long location, MemorySegment source, boolean blocking) {
        if (!blocking && path.endpoint.borrows(source, pieceAt(source, 0))) {
            lend(location, source);
        } else {
            copy(location, 0, source, 1);
        }
    }

    /** Has the transport copy the source. A stride of 0 means that the elements are contiguous. */
    void copy(long location, long stride, MemorySegment source, int width) {
        lane.enter();
        int piece = source.isNative() ? path.maxPiece : longestCopiedPiece(source);
        for (long done = 0; done < source.byteSize(); done += piece) {
            int length = (int) Math.min(piece, source.byteSize() - done);
            long at = Wire.advance(location, stride, width, done);
            path.send(Wire.PUT, at, stride, Wire.shape(width, length), source, done, length);
            lane.issued();
        }
    }

    private void lend(long location, MemorySegment source) {
        lane.enter();
        try (Transfer request = pool.take(path.target)) {
            request.detach(null);
            for (long done = 0; done < source.byteSize(); done += path.maxPiece) {
                int length = pieceAt(source, done);
                long at = Wire.advance(location, 0, 1, done);
                path.lend(Wire.PUT, at, 0, Wire.shape(1, length), source, done, length, request);
                request.started();
                lane.issued();
            }
        }
    }

    /** A transport may read in place, even without a loan, a piece of a Java array that is long enough to borrow. */
    private int longestCopiedPiece(MemorySegment array) {
        int piece = path.maxPiece;
        while (piece > Endpoint.MIN_PAYLOAD && path.endpoint.borrows(array, piece)) {
            piece = Integer.highestOneBit(piece - 1);
        }
        return piece;
    }

    private int pieceAt(MemorySegment source, long done) {
        return (int) Math.min(path.maxPiece, source.byteSize() - done);
    }
}
