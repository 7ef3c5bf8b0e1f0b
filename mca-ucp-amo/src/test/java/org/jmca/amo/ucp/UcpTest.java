package org.jmca.amo.ucp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.fixtures.Packet;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.job.Ordering;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** PE 0 shares its host with PE 1, and reaches PE 2 by message. */
@Test
public class UcpTest {
    private FakeJob job;
    private Ordering root;
    private Atomics atomics;

    @BeforeMethod
    public void start() {
        job = FakeJob.of(3, pe -> pe / 2).set("amo_ucp_max_requests", 1);
        root = job.pes().stream().map(FakePe::provideOrdering).toList().getFirst();
        job.pes().forEach(pe -> pe.heap.add(0, 4096));
        atomics = job.start(UcpComponent::new).getFirst();
    }

    @AfterMethod
    public void end() {
        job.close();
    }

    private AtomicRoute route(int pe, int segment, int width, Ordering ordering) {
        return atomics.route(pe, job.pe(0).heap.region(segment, 128, 64), width, ordering);
    }

    private List<String> channelsFrom(int pe) {
        return job.wire.sent.stream()
                .filter(p -> p.from() == pe)
                .map(Packet::channel)
                .toList();
    }

    public void everyWayGivesTheSameResultsAndOnlyAFarPeGetsMessages() {
        for (int pe = 0; pe < 3; pe++) {
            assertThat(job.wire.sent).isEmpty();
            for (int width : new int[] {4, 8}) {
                AtomicRoute route = route(pe, 0, width, root);
                long at = 2L * width;
                route.post(AtomicOp.ADD, at, 12);
                assertThat(route.fetch(AtomicOp.AND, at, 10)).isEqualTo(12);
                assertThat(route.fetch(AtomicOp.OR, at, 3)).isEqualTo(8);
                assertThat(route.fetch(AtomicOp.XOR, at, 1)).isEqualTo(11);
                assertThat(route.fetch(AtomicOp.SWAP, at, 5)).isEqualTo(10);
                assertThat(route.compareAndExchange(at, 4, 6)).isEqualTo(5);
                assertThat(route.compareAndExchange(at, 5, 7)).isEqualTo(5);
                assertThat(route.read(at)).isEqualTo(7);
            }
            assertThat(job.pe(pe).heap.segment(0).get(JAVA_LONG, 144)).isEqualTo(7);
        }
        assertThat(channelsFrom(0)).hasSize(16);
    }

    public void aStreamCostsOneMessageEachAndOneMarker() {
        AtomicRoute route = route(2, 0, 8, root);
        IntStream.range(0, 1000).forEach(_ -> route.post(AtomicOp.ADD, 0, 1));
        root.quiet();
        root.quiet();
        assertThat(job.pe(2).heap.segment(0).get(JAVA_LONG, 128)).isEqualTo(1000);
        assertThat(channelsFrom(0)).hasSize(1001).containsOnlyOnce("core.lanes");
        assertThat(channelsFrom(2)).containsExactly("core.lanes");
    }

    public void aStreamOfBadRequestsGetsOneRefusal() {
        job.pe(0).heap.add(1, 4096);
        AtomicRoute bad = route(2, 1, 8, root);
        IntStream.range(0, 200).forEach(_ -> bad.post(AtomicOp.ADD, 0, 1));
        assertThatThrownBy(root::quiet).hasMessage("PE 2 refused an atomic: no such segment");
        assertThat(channelsFrom(2)).as("a refusal and the marker's answer").hasSize(2);
        assertThatThrownBy(() -> bad.read(0)).hasMessage("PE 2 refused an atomic: no such segment");
        assertThat(route(2, 0, 8, root).read(0)).isZero();
    }

    public void aPostedRequestMustNotBeOneThatOnlyFetches() {
        route(2, 0, 8, root);
        long header = Packets.header(Packets.POSTED, 8, Packets.COMPARE_SWAP);
        job.wire.deliver(new Packet(0, 2, "amo.ucp", Packets.REQUEST, header, 0, 1, 0, MemorySegment.NULL));
        job.settle();
        assertThatThrownBy(root::quiet).hasMessageContaining("no such operation");
    }

    public void aRouteEntersOnlyItsOwnOrdering() {
        Ordering own = root.newOrdering();
        route(2, 0, 8, own).post(AtomicOp.ADD, 0, 1);
        root.newOrdering().quiet();
        assertThat(job.wire.inFlight()).hasSize(1);
        own.quiet();
        assertThat(job.pe(2).heap.segment(0).get(JAVA_LONG, 128)).isEqualTo(1);
    }
}
