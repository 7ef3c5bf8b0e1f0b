package org.jmca.core.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.jmca.component.SetupException;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Segment;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class SymmetricHeapTest {
    private static final long MIB = 1 << 20;

    private SymmetricHeap heap;
    private Exposed exposed;

    @BeforeMethod
    void open() {
        heap = new SymmetricHeap(512);
        exposed = new Exposed();
    }

    @AfterMethod
    void close() {
        heap.killArrays();
        heap.close();
    }

    @Test
    public void randomAllocationsAreZeroedApartAndAllGoBack() throws IOException {
        Random random = new Random(4);
        List<Allocation> live = new ArrayList<>();
        for (int round = 0; round < 400; round++) {
            if (random.nextInt(5) < 2 && !live.isEmpty()) {
                heap.free(live.remove(random.nextInt(live.size())), exposed, true);
                continue;
            }
            int size = random.nextInt(1 << random.nextInt(23));
            Allocation added = heap.allocate(size, exposed);
            MemorySegment memory = added.local();
            assertThat(memory.mismatch(MemorySegment.ofArray(new byte[size]))).isEqualTo(-1);
            assertThat(live)
                    .noneMatch(other -> other.local().asOverlappingSlice(memory).isPresent());
            assertThat(Heap.offsetOf(heap.locate(memory))).isEqualTo(added.offset());
            assertThat(Heap.segmentOf(heap.locate(memory))).isEqualTo(added.segment());
            memory.fill((byte) 1);
            live.add(added);
        }
        live.forEach(allocation -> heap.free(allocation, exposed, true));

        assertThat(heap.liveBytes()).isZero();
        assertThat(exposed.ids).hasSizeLessThanOrEqualTo(1);
    }

    @Test
    public void aKeptViewDiesWithItsArray() throws IOException {
        Allocation allocation = heap.allocate(64, exposed);
        MemorySegment kept = allocation.local().asSlice(8, 8);

        heap.free(allocation, exposed, true);

        assertThatThrownBy(() -> kept.get(ValueLayout.JAVA_LONG, 0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    public void aSegmentThatATransportRefusesLeavesNoTrace() {
        exposed.refuse = true;

        assertThatThrownBy(() -> heap.allocate(64, exposed)).isInstanceOf(SetupException.class);

        assertThat(heap.segment(0)).isNull();
        assertThat(heap.liveBytes()).isZero();
    }

    @Test
    public void pinnedPagesStayAndAreZeroedForTheNextArray() throws IOException {
        exposed.pins = true;
        Allocation first = allocateInASegmentOfTwoChunks();
        heap.allocate(MIB, exposed);
        Allocation last = heap.allocate(MIB, exposed);
        last.local().fill((byte) 1);

        heap.free(last, exposed, true);

        assertThat(heap.segment(first.segment()).get(ValueLayout.JAVA_BYTE, last.offset()))
                .isOne();
        assertThat(heap.allocate(MIB, exposed).local().get(ValueLayout.JAVA_BYTE, 0))
                .isZero();
    }

    @Test
    public void pastAFewSegmentsLargeArraysShareThem() throws IOException {
        for (int i = 0; i < 64; i++) {
            heap.allocate(2 * MIB, exposed);
        }

        assertThat(exposed.ids).hasSizeBetween(33, 40);
    }

    @Test
    public void closingWaitsForTheCallsUnderWay() throws Exception {
        Allocation allocation = heap.allocate(64, exposed);
        UseCount uses = heap.usesOf(allocation.local().asSlice(8, 8));
        UseCount.Use use = uses.acquire();
        Thread closer = Thread.ofPlatform().start(heap::killArrays);
        while (closer.isAlive() && closer.getState() != Thread.State.TIMED_WAITING) {
            Thread.yield();
        }

        assertThatThrownBy(uses::acquire).isInstanceOf(IllegalStateException.class);
        assertThat(allocation.local().scope().isAlive()).isTrue();
        use.close();
        closer.join();
        assertThatThrownBy(() -> heap.usesOf(allocation.local())).isInstanceOf(IllegalStateException.class);
    }

    private Allocation allocateInASegmentOfTwoChunks() throws IOException {
        Allocation allocation;
        do {
            allocation = heap.allocate(MIB, exposed);
        } while (allocation.home.size < 2 * HeapSegment.CHUNK);
        return allocation;
    }

    static final class Exposed implements SymmetricHeap.Exposure {
        final Set<Integer> ids = new HashSet<>();
        boolean refuse;
        boolean pins;

        @Override
        public boolean pins() {
            return pins;
        }

        @Override
        public void expose(Segment segment) {
            if (refuse) {
                throw new SetupException("no room to register it");
            }
            assertThat(ids.add(segment.id())).isTrue();
        }

        @Override
        public void withdraw(Segment segment) {
            assertThat(ids.remove(segment.id())).isTrue();
        }
    }
}
