package org.jmca.spml.ikrit.rma;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.protocol.RequestPool;
import org.testng.annotations.Test;

/** How a transfer is cut, on rails that finish everything at once. */
public class RailTransfersTest {
    private static final int MAX_TRANSFER = 40_000;

    private record Piece(int rail, long offset, long from, int length) {}

    @Test
    public void aSmallTransferKeepsToTheFirstRail() {
        assertThat(piecesOf(RailTransfers.MIN_STRIPE, 0, 0, 0))
                .containsExactly(new Piece(0, 128, 0, RailTransfers.MIN_STRIPE));
    }

    @Test
    public void aLargeTransferIsSharedEvenlyAndCutBetweenElements() {
        int size = 1_000_003;
        long[] perRail = new long[3];
        long next = 0;
        for (Piece piece : piecesOf(size, 0, 0, 0)) {
            assertThat(piece.from()).isEqualTo(next).isEqualTo(piece.offset() - 128);
            assertThat(piece.from() % Long.BYTES).isZero();
            assertThat(piece.length()).isBetween(1, MAX_TRANSFER);
            perRail[piece.rail()] += piece.length();
            next += piece.length();
        }
        assertThat(next).isEqualTo(size);
        assertThat(LongStream.of(perRail)).allMatch(bytes -> Math.abs(bytes - size / 3) <= MAX_TRANSFER);
    }

    @Test
    public void railsCarrySharesInProportionToTheirSpeeds() {
        for (int size : new int[] {70_001, 300_000, 3_000_003}) {
            long[] perRail = new long[2];
            for (Piece piece : piecesOf(size, 200_000, 100_000)) {
                assertThat(piece.from()).isEqualTo(perRail[0] + perRail[1]);
                assertThat(piece.from() % Long.BYTES).isZero();
                assertThat(piece.length()).isBetween(1, MAX_TRANSFER);
                perRail[piece.rail()] += piece.length();
            }
            assertThat(perRail[0] + perRail[1]).isEqualTo(size);
            assertThat((double) perRail[0] / perRail[1]).isBetween(1.99, 2.01);
        }
    }

    /** The pieces of a put, after checking that a get has the same. */
    private static List<Piece> piecesOf(int size, int... speeds) {
        List<Piece> pieces = new ArrayList<>();
        List<Rail> rails = IntStream.range(0, speeds.length)
                .mapToObj(i -> rail(i, speeds[i], pieces))
                .toList();
        FakePe pe = FakeJob.onSeparateHosts(2).pe(0);
        Ordering root = pe.provideOrdering();
        RmaServices services = RmaServices.of(pe.context(), pe, new RequestPool.Size(1, 1, 1, "max"));
        RailTransfers rdma = new RailTransfers(services, root, 1, rails);
        MemorySegment local = MemorySegment.ofArray(new byte[size]);
        rdma.put(Heap.locationOf(5, 128), local, true);
        List<Piece> ofPut = List.copyOf(pieces);
        pieces.clear();
        rdma.get(Heap.locationOf(5, 128), local, true);
        assertThat(pieces).isEqualTo(ofPut);
        return ofPut;
    }

    private static Rail rail(int number, int speed, List<Piece> pieces) {
        return fake(Rail.class, arguments -> {
            if (arguments == null) {
                return speed;
            }
            if (arguments.length == 1) {
                return MAX_TRANSFER;
            }
            pieces.add(new Piece(number, (long) arguments[1], (long) arguments[3], (int) arguments[4]));
            ((Completion) arguments[5]).complete(0);
            return true;
        });
    }

    private static <T> T fake(Class<T> type, Function<Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, _, arguments) -> answer.apply(arguments)));
    }
}
