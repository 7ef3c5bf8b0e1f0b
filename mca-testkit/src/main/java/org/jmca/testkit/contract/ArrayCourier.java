package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;

/** Sends payloads from Java arrays to the next PE, and names a Java array as the place of each that arrives. */
final class ArrayCourier implements Receiver {
    /** The bytes before and after each payload, which must stay zero at the receiver. */
    private static final int MARGIN = 5;

    private final Pe<?> pe;
    private final int[] lengths;
    private final MemorySegment[] places;
    private final boolean[] named;
    private final Channel channel;
    private final AtomicInteger received = new AtomicInteger();
    private final AtomicInteger landed = new AtomicInteger();
    private final AtomicInteger onLoan = new AtomicInteger();

    /** Every PE makes one at the same point. */
    ArrayCourier(Pe<?> pe, int[] lengths) {
        this.pe = pe;
        this.lengths = lengths;
        this.named = new boolean[lengths.length];
        this.places = new MemorySegment[lengths.length];
        for (int number = 0; number < lengths.length; number++) {
            places[number] = emptyArray(number);
        }
        this.channel = pe.service(Network.class).channel("contract-arrays", this);
        pe.sync();
    }

    void send(int number, boolean lend) {
        MemorySegment array = filledArray(number);
        int length = lengths[number];
        if (lend) {
            onLoan.incrementAndGet();
            pe.await(
                    "room",
                    () -> channel.tryLend(pe.next(), number, 0, 0, 0, 0, array, MARGIN, length, _ -> {
                        array.fill((byte) 0);
                        onLoan.decrementAndGet();
                    }));
        } else {
            channel.send(pe.next(), number, 0, 0, 0, 0, array, MARGIN, length);
            array.fill((byte) 0);
        }
    }

    /** Waits for all payloads, checks them, and returns how many the transport wrote to their places. */
    int expectAll() {
        pe.await("the arrays", () -> received.get() == lengths.length && onLoan.get() == 0);
        for (int number = 0; number < lengths.length; number++) {
            Pe.assertSameBytes(places[number], filledArray(number), "array " + number);
        }
        pe.sync();
        return landed.get();
    }

    @Override
    public boolean landing(int source, int number, long a, long b, long c, long d, int length, Landing place) {
        named[number] = true;
        return place.at(places[number], MARGIN);
    }

    @Override
    public void receive(
            int source, int number, long a, long b, long c, long d, MemorySegment buffer, long offset, int length) {
        assertEquals(number, received.get(), "the order of the arrays");
        if (named[number]) {
            assertTrue(buffer.equals(places[number]) && offset == MARGIN, "the receiver gets the place that it named");
            landed.incrementAndGet();
        } else {
            MemorySegment.copy(buffer, offset, places[number], MARGIN, length);
        }
        received.incrementAndGet();
    }

    private MemorySegment emptyArray(int number) {
        return MemorySegment.ofArray(new float[Math.ceilDiv(lengths[number] + 2 * MARGIN, Float.BYTES)]);
    }

    private MemorySegment filledArray(int number) {
        MemorySegment array = emptyArray(number);
        array.asSlice(MARGIN).copyFrom(Pe.bytes(number, lengths[number]));
        return array;
    }
}
