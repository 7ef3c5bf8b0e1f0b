package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Progress;

/** Gets as active messages. Each asks for one reply's worth, and the replies come in the order asked. */
final class MessageReader implements Reader {
    /** The most replies that one target can owe this PE, which bounds its pending queue. */
    static final int WINDOW = 1024;

    private final Services services;
    private final int pe;
    private final Lane order;
    private final int maxPiece;
    private final AtomicInteger unanswered = new AtomicInteger();

    MessageReader(Services services, MessageLane lane) {
        this.services = services;
        this.pe = lane.firstHop();
        this.order = lane.order();
        this.maxPiece = services.network().endpoint(pe).maxPayload();
    }

    @Override
    public long getValue(long location, int width) {
        order.enter();
        Request request = services.gets().take(pe);
        try {
            request.expectValue();
            ask(request, Wire.GET_VALUE, location, 0, Wire.shape(width, width));
            request.await();
            return request.value();
        } finally {
            request.release();
        }
    }

    @Override
    public void get(long location, MemorySegment destination, boolean blocking) {
        get(location, 0, destination, 1, maxPiece, blocking);
    }

    void getStrided(long location, long stride, MemorySegment destination, int width) {
        get(location, stride, destination, width, Math.min(maxPiece, Wire.MAX_PACKED), true);
    }

    private void get(long location, long stride, MemorySegment destination, int width, int piece, boolean blocking) {
        order.enter();
        Request request = services.gets().take(pe);
        try {
            request.expectData(destination, piece, blocking ? null : order);
            for (long done = 0; done < destination.byteSize(); done += piece) {
                int length = (int) Math.min(piece, destination.byteSize() - done);
                ask(request, Wire.GET, Wire.advance(location, stride, width, done), stride, Wire.shape(width, length));
            }
            if (blocking) {
                request.await();
            } else {
                order.issued();
            }
        } finally {
            request.release();
        }
    }

    private void ask(Request request, int kind, long location, long stride, long shape) {
        for (long wait = Progress.START; !tryReserveReply(); ) {
            wait = services.progress().idle(wait, request);
        }
        services.channel().send(pe, kind, request.id(), location, stride, shape);
        request.started();
    }

    private boolean tryReserveReply() {
        int now = unanswered.get();
        return now < WINDOW && unanswered.compareAndSet(now, now + 1);
    }

    /** Takes a DATA, VALUE or GET_REFUSED, and returns false if no request waits for it. */
    boolean onReply(int kind, long id, long word, MemorySegment buffer, long offset, int length) {
        Request request = services.gets().find(pe, id);
        if (request == null) {
            return false;
        }
        unanswered.decrementAndGet();
        switch (kind) {
            case Wire.DATA -> request.onData(buffer, offset, length);
            case Wire.VALUE -> request.onValue(word);
            default -> request.onRefused(Wire.describeRefusal(pe, "a get", word));
        }
        return true;
    }
}
