package org.jmca.spml.ikrit;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.spml.ByteMessages;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The protocol between two hosts, message by message. */
@Test
public class IkritTest {
    private static final int SIZE = 1 << 20;

    private FakeJob job;
    private Ordering root;
    private List<Transfers> modules;
    private MemorySegment remote;
    private Route route;

    @BeforeMethod
    public void start() {
        job = FakeJob.onSeparateHosts(2).setAll("spml_ikrit", "free_list_max=2");
        root = job.pe(0).provideOrdering();
        job.pe(1).provideOrdering();
        for (FakePe pe : job.pes()) {
            pe.provide((ByteMessages.Factory) (_, _, _) -> null).heap.add(0, SIZE);
        }
        modules = job.start(IkritComponent::new);
        remote = job.pe(1).heap.segment(0);
        route = routeIn(root, 0);
    }

    @AfterMethod
    public void end() {
        job.close();
    }

    private Route routeIn(Ordering ordering, int segment) {
        return modules.getFirst().route(1, job.pe(0).heap.region(segment, 0, SIZE), ordering);
    }

    /** A route to a segment that the target does not have. */
    private Route badRoute() {
        job.pe(0).heap.add(1, SIZE);
        return routeIn(root, 1);
    }

    private long sent(String channel, int from) {
        return job.wire.sent.stream()
                .filter(packet -> packet.channel().equals(channel) && packet.from() == from)
                .count();
    }

    public void aStreamOfPutsCostsOneMessageEachAndOneMarker() {
        for (int i = 0; i < 1000; i++) {
            route.putValue(8L * i, i, 8);
            root.fence();
        }
        root.quiet();
        root.quiet();
        assertThat(remote.asSlice(0, 8000).toArray(JAVA_LONG))
                .isEqualTo(LongStream.range(0, 1000).toArray());
        assertThat(sent("spml.ikrit", 0)).isEqualTo(1000);
        assertThat(sent("core.lanes", 0)).isEqualTo(1);
        assertThat(sent("core.lanes", 1)).isEqualTo(1);
        assertThat(job.wire.sent).hasSize(1002);
    }

    public void aRouteEntersOnlyItsOwnOrdering() {
        Ordering busy = root.newOrdering();
        Ordering idle = root.newOrdering();
        routeIn(idle, 0);
        routeIn(busy, 0).putValue(0, 7, 8);
        idle.close();
        assertThat(remote.get(JAVA_LONG, 0)).isZero();
        busy.close();
        assertThat(remote.get(JAVA_LONG, 0)).isEqualTo(7);
        routeIn(root.newOrdering(), 0).putValue(0, 8, 8);
        root.quiet();
        assertThat(remote.get(JAVA_LONG, 0)).isEqualTo(8);
    }

    public void aRefusedGetReachesItsOwnThreadAfterAnothersQuiet() throws Exception {
        Route bad = badRoute();
        try (var owner = Executors.newSingleThreadExecutor()) {
            owner.submit(() -> bad.getAsync(0, MemorySegment.ofArray(new long[1])))
                    .get();
            assertThatThrownBy(root::quiet).hasMessageContainingAll("no such segment", "started by");
            assertThatThrownBy(owner.submit(() -> root.quiet())::get)
                    .hasRootCauseMessage("PE 1 refused a get: no such segment");
        }
        root.quiet();
    }

    public void aStreamOfBadPutsGetsOneRefusalForEachQuiet() {
        Route bad = badRoute();
        for (int round = 1; round <= 2; round++) {
            IntStream.range(0, 100).forEach(i -> bad.putValue(0, i, 8));
            assertThatThrownBy(root::quiet).hasMessage("PE 1 refused a put: no such segment");
            assertThat(sent("core.lanes", 1)).isEqualTo(2L * round);
        }
    }

    public void nothingFillsADestinationOnceTheJobHasStopped() {
        remote.fill((byte) 1);
        long[] destination = new long[500];
        route.getAsync(0, MemorySegment.ofArray(destination));
        job.pe(0).fail("it is over");
        assertThatThrownBy(root::quiet).hasMessage("it is over");
        job.settle();
        assertThat(sent("spml.ikrit", 1)).isEqualTo(4);
        assertThat(destination).containsOnly(0);
        assertThatThrownBy(root::quiet).hasMessage("it is over");
    }

    public void aBlockingPutThatThrowsHalfWayHasFinishedWithItsSource() {
        MemorySegment source = job.pe(0).heap.segment(0).asSlice(0, 4096);
        job.pe(0).network.borrows = true;
        job.wire.full = () -> {
            if (job.wire.sent.size() == 2) {
                throw new IllegalStateException("no more");
            }
            return false;
        };
        assertThatThrownBy(() -> route.put(0, source)).hasMessage("no more");
        assertThat(job.wire.sent).hasSize(2);
        source.fill((byte) 1);
        job.settle();
        assertThat(remote.asSlice(0, 4096).toArray(ValueLayout.JAVA_LONG)).containsOnly(0);
    }

    public void aStridedGetKeepsFewPackedRepliesUnderWay() {
        int[] most = {0};
        job.wire.full = () -> {
            most[0] = Math.max(most[0], job.wire.inFlight().size());
            return false;
        };
        route.getStrided(0, 16, MemorySegment.ofArray(new long[SIZE / 32]), 8);
        assertThat(most[0]).isBetween(16, 32);
    }
}
