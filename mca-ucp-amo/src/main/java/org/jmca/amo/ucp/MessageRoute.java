package org.jmca.amo.ucp;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Update;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Region;
import org.jmca.spi.protocol.Request;
import org.jmca.spi.protocol.RequestPool;
import org.jspecify.annotations.Nullable;

/** The origin's side of {@link SoftwareAtomics}, for one array on one PE. A bulk operation is cut into full messages. */
final class MessageRoute implements AtomicRoute {
    private final SoftwareAtomics protocol;
    private final RequestPool<Fetch> requests;
    private final int pe;
    private final Lane lane;
    private final int segment;
    private final long start;
    private final int width;
    private final int maxPayload;

    MessageRoute(SoftwareAtomics protocol, RequestPool<Fetch> requests, int pe, Lane lane, Region region, int width) {
        this.protocol = protocol;
        this.requests = requests;
        this.pe = pe;
        this.lane = lane;
        this.segment = region.segment();
        this.start = region.offset();
        this.width = width;
        this.maxPayload = protocol.maxPayload(pe);
    }

    @Override
    public void post(AtomicOp op, long offset, long value) {
        post(Packets.opcodeOf(op), offset, value);
    }

    @Override
    public long fetch(AtomicOp op, long offset, long value) {
        return roundTrip(Packets.opcodeOf(op), offset, value, 0);
    }

    @Override
    public long read(long offset) {
        return roundTrip(Packets.READ, offset, 0, 0);
    }

    @Override
    public long compareAndExchange(long offset, long expected, long value) {
        return roundTrip(Packets.COMPARE_SWAP, offset, value, expected);
    }

    @Override
    public void update(Update update, long offset, long operand) {
        post(Packets.opcodeOf(update), offset, operand);
    }

    @Override
    public long getAndUpdate(Update update, long offset, long operand) {
        return roundTrip(Packets.opcodeOf(update), offset, operand, 0);
    }

    @Override
    public void accumulate(Update update, long offset, LocalBuffer operands) {
        run(Packets.opcodeOf(update), offset, operands, null, null);
    }

    @Override
    public void getAndUpdateAsync(Update update, long offset, LocalBuffer operands, LocalBuffer previous) {
        run(Packets.opcodeOf(update), offset, operands, null, previous);
    }

    @Override
    public void compareAndExchangeAsync(long offset, LocalBuffer expected, LocalBuffer values, LocalBuffer previous) {
        run(Packets.COMPARE_SWAP, offset, values, expected, previous);
    }

    @Override
    public void accumulateIndexed(Update update, long[] pairs, int from, int count) {
        MemorySegment all = MemorySegment.ofArray(pairs);
        long header = Packets.header(Packets.POSTED, width, Packets.opcodeOf(update));
        long end = (from + 2L * count) * Long.BYTES;
        lane.enter();
        for (long at = (long) from * Long.BYTES; at < end; at += maxPayload) {
            protocol.send(pe, Packets.INDEXED, header, locate(0), all, at, (int) Math.min(maxPayload, end - at));
            lane.issued();
        }
    }

    private void post(int opcode, long offset, long operand) {
        lane.enter();
        protocol.request(pe, Packets.header(Packets.POSTED, width, opcode), locate(offset), operand, 0);
        lane.issued();
    }

    private long roundTrip(int opcode, long offset, long operand, long expected) {
        lane.enter();
        try (Request request = requests.take(pe)) {
            request.expectValue();
            protocol.request(pe, Packets.header(request.id(), width, opcode), locate(offset), operand, expected);
            request.started();
            return request.await();
        }
    }

    /** Operands without gaps are sent from where they lie. The others are packed, and so are expected values. */
    private void run(
            int opcode,
            long offset,
            LocalBuffer operands,
            @Nullable LocalBuffer expected,
            @Nullable LocalBuffer previous) {
        int payloadPerElement = expected == null ? width : 2 * width;
        int most = (int) Math.min(operands.length(), maxPayload / payloadPerElement);
        boolean packs = expected != null || operands.hasGaps();
        MemorySegment payload = packs
                ? MemorySegment.ofArray(new long[Math.ceilDiv(most * payloadPerElement, Long.BYTES)])
                : operands.memory();
        lane.enter();
        for (long done = 0; done < operands.length(); done += most) {
            int count = (int) Math.min(most, operands.length() - done);
            if (packs) {
                operands.read(done, count, payload, 0);
            }
            if (expected != null) {
                expected.read(done, count, payload, (long) count * width);
            }
            sendPiece(
                    opcode,
                    locate(offset + done * width),
                    payload,
                    packs ? 0 : done * width,
                    count * payloadPerElement,
                    previous == null ? null : previous.slice(done, count));
        }
    }

    private void sendPiece(
            int opcode, long location, MemorySegment payload, long at, int length, @Nullable LocalBuffer previous) {
        if (previous == null) {
            long header = Packets.header(Packets.POSTED, width, opcode);
            protocol.send(pe, Packets.RUN, header, location, payload, at, length);
            lane.issued();
            return;
        }
        try (Fetch request = requests.take(pe)) {
            request.detach(lane);
            protocol.reserveReply(pe, request, (int) previous.byteSize());
            request.expectElements(previous);
            protocol.send(pe, Packets.RUN, Packets.header(request.id(), width, opcode), location, payload, at, length);
            request.started();
        }
    }

    private long locate(long offset) {
        return Heap.locationOf(segment, start + offset);
    }
}
