package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Random;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.Segment;
import org.jmca.spi.job.SharedMemory;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Payloads whose pages the kernel takes, and reads for as long as the peer has not. */
@Test(timeOut = 60_000)
public class ZeroCopyTest {
    private static final int LENGTH = (64 << 10) + 3;
    private static final Duration A_WHILE = Duration.ofMillis(100);

    private SharedMemory heap;

    private static final class Lender implements Completion {
        private final boolean patient;
        private int returned;

        Lender(boolean patient) {
            this.patient = patient;
        }

        @Override
        public void complete(long value) {
            returned++;
        }

        @Override
        public boolean isPatient() {
            return patient;
        }
    }

    @BeforeMethod
    void fillHeap() throws IOException {
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        heap = SharedMemory.create(bytes.length);
        heap.memory().copyFrom(MemorySegment.ofArray(bytes));
    }

    @AfterMethod
    void closeHeap() {
        heap.close();
    }

    private Pes connected(String settings) {
        Pes pes = Pes.connected(settings);
        pes.get(0).transport().expose(new Segment(0, heap));
        return pes;
    }

    private static boolean lend(Pes pes, MemorySegment memory, long offset, Lender lender) {
        return pes.get(0).to(1).tryLend(1, offset, 0, 0, 0, memory, offset, LENGTH, lender);
    }

    public void pagesComeBackOnlyOnceThePeerHasThem() {
        try (Pes pes = connected("")) {
            var lender = new Lender(true);
            assertThat(lend(pes, heap.memory(), 1001, lender)).isTrue();
            Pes.pollFor(A_WHILE, pes.get(0));
            assertThat(lender.returned).isZero();

            pes.pollUntil(() -> lender.returned == 1);
            assertThat(pes.get(1).lastPayload())
                    .isEqualTo(heap.memory().asSlice(1001, LENGTH).toArray(JAVA_BYTE));
        }
    }

    public void whatIsShortImpatientOrOutsideTheHeapIsCopiedAndComesBackAtOnce() {
        assertComesBackUnread(heap.memory(), true, "zero_copy_size=65k");
        assertComesBackUnread(heap.memory(), false, "");
        assertComesBackUnread(Arena.ofAuto().allocate(LENGTH), true, "");
    }

    private void assertComesBackUnread(MemorySegment memory, boolean patient, String settings) {
        try (Pes pes = connected(settings)) {
            var lender = new Lender(patient);
            assertThat(lend(pes, memory, 0, lender)).isTrue();
            Pes.pollUntil(() -> lender.returned == 1, pes.get(0));
            assertThat(pes.get(1).received()).isEmpty();
        }
    }

    public void aStreamOfPagesAndSmallMessagesKeepsItsOrderAndNoneComesBackEarly() {
        try (Pes pes = connected("")) {
            var lender = new Lender(true);
            for (long number = 0; number < 1000; number += 2) {
                long offset = number;
                pes.pollUntil(() -> lend(pes, heap.memory(), offset, lender));
                pes.get(0).send(1, number + 1);
                assertThat(2 * lender.returned - 1)
                        .isLessThanOrEqualTo(pes.get(1).received().size());
            }
            pes.pollUntil(() -> lender.returned == 500 && pes.get(1).received().size() == 1000);
            assertThat(pes.get(1).received()).isSorted().doesNotHaveDuplicates();
        }
    }

    public void aLostPeerEndsTheLoan() {
        try (Pes pes = connected("")) {
            var lender = new Lender(true);
            assertThat(lend(pes, heap.memory(), 0, lender)).isTrue();
            pes.get(1).close();
            Pes.pollUntil(() -> !pes.get(0).failures().isEmpty(), pes.get(0));
            assertThat(lender.returned).isEqualTo(1);
        }
    }

    public void aWithdrawnSegmentIsNotSentFrom() {
        try (Pes pes = new Pes(2)) {
            var segment = new Segment(0, heap);
            pes.get(0).transport().expose(segment);
            assertThat(lend(pes, heap.memory(), 0, new Lender(true))).isTrue();
            pes.get(0).transport().withdraw(segment);
            pes.pollUntil(() -> !pes.get(0).failures().isEmpty());
            assertThat(pes.get(0).failures().getFirst()).contains("memory was freed");
            assertThat(pes.get(1).received()).isEmpty();
        }
    }
}
