package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.jmca.btl.tcp.frame.Frame;
import org.jmca.spi.btl.Endpoint;
import org.testng.annotations.Test;

/** What happens on one connection, over real sockets. */
@Test(timeOut = 60_000)
public class ConnectionTest {
    private static List<Long> numbers(long count) {
        return LongStream.range(0, count).boxed().toList();
    }

    /** Sends to a PE 1 that does not poll, until neither the kernel nor the queue takes more. */
    private static int fill(Pe sender) {
        int sent = 0;
        for (int before = -1; sent != before; Pes.pollFor(Duration.ofMillis(50), sender)) {
            before = sent;
            while (sender.trySend(1, sent, 32 << 10)) {
                sent++;
            }
        }
        return sent;
    }

    public void bothSidesConnectAtOnceInAnyInterleaving() {
        for (int seed = 0; seed < 40; seed++) {
            var random = new Random(seed);
            try (Pes pes = new Pes(2)) {
                for (int number = 0; number < 12; number++) {
                    pes.get(0).send(1, number);
                    pes.get(1).send(0, number);
                    Pe lucky = pes.get(random.nextInt(2));
                    for (int polls = random.nextInt(4); polls > 0; polls--) {
                        lucky.transport().poll();
                    }
                }
                pes.pollUntil(() -> pes.get(0).transport().drained()
                        && pes.get(1).transport().drained());
                assertThat(pes.failures()).as("seed %d", seed).isEmpty();
                assertThat(pes.get(0).received()).as("seed %d", seed).isEqualTo(numbers(12));
                assertThat(pes.get(1).received()).as("seed %d", seed).isEqualTo(numbers(12));
            }
        }
    }

    public void manyLinksAreServedThroughEpoll() {
        int n = 8;
        try (Pes pes = new Pes(n)) {
            for (int from = 0; from < n; from++) {
                for (int step = 1; step < n; step++) {
                    pes.get(from).send((from + step) % n, step - 1);
                }
            }
            for (int pe = 0; pe < n; pe++) {
                Pe receiver = pes.get(pe);
                pes.pollUntil(() -> receiver.received().size() == n - 1);
                assertThat(receiver.received()).containsExactlyInAnyOrderElementsOf(numbers(n - 1));
            }
            int sent = fill(pes.get(0));
            pes.pollUntil(() -> pes.get(1).received().size() == n - 1 + sent);
            assertThat(pes.failures()).isEmpty();
        }
    }

    public void aPausedPeerWithFullBuffersOutlastsTheLinkTimeout() {
        try (Pes pes = Pes.connected("link_timeout=3s")) {
            int sent = fill(pes.get(0));
            Pes.pollFor(Duration.ofMillis(3_600), pes.get(0));
            assertThat(pes.get(0).transport().drained()).isFalse();

            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(pes.get(1).received()).isEqualTo(numbers(sent));
            assertThat(pes.failures()).isEmpty();
        }
    }

    public void theQueueSizeBoundsWhatWaits() {
        for (int size : new int[] {2 << 10, 64 << 10}) {
            try (Pes pes = new Pes(2, "queue_size=" + size + " max_payload=1k")) {
                int sent = 0;
                while (pes.get(0).trySend(1, sent, 0)) {
                    sent++;
                }
                assertThat(sent).isEqualTo(size / Frame.HEADER);
            }
        }
    }

    public void theLongestPayloadIsAParameter() {
        try (Pes pes = Pes.connected("max_payload=1000001")) {
            assertThat(pes.get(0).to(1).maxPayload()).isEqualTo(1_000_000);
            assertThatThrownBy(() -> pes.get(0).trySend(1, 0, 1_000_001)).hasMessageContaining("0 to 1000000 bytes");
            assertThat(pes.get(0).trySend(1, 0, 1_000_000)).isTrue();
            pes.pollUntil(() -> !pes.get(1).received().isEmpty());
            assertThat(pes.get(1).lastPayload()).hasSize(1_000_000);
        }
    }

    public void aLoneMessageLeavesAtOnceAndTheRestOfABurstWithTheFlush() {
        try (Pes pes = Pes.connected()) {
            Pe receiver = pes.get(1);
            numbers(10).forEach(number -> pes.get(0).send(1, number));
            Pes.pollUntil(() -> !receiver.received().isEmpty(), receiver);
            Pes.pollFor(Duration.ofMillis(20), receiver);
            assertThat(receiver.received()).containsExactly(0L);

            pes.get(0).transport().flush();
            Pes.pollUntil(() -> receiver.received().size() == 10, receiver);
        }
    }

    public void withoutCoalescingNothingWaitsForAFlush() {
        try (Pes pes = Pes.connected("coalesce_size=0")) {
            numbers(10).forEach(number -> pes.get(0).send(1, number));
            Pes.pollUntil(() -> pes.get(1).received().size() == 10, pes.get(1));
            assertThat(pes.get(1).received()).isEqualTo(numbers(10));
        }
    }

    public void aLargeNativePayloadIsReadInPlaceAndReturnedByAPoll() {
        try (Pes pes = new Pes(2);
                Arena shared = Arena.ofShared();
                Arena confined = Arena.ofConfined()) {
            Endpoint endpoint = pes.get(0).to(1);
            int length = 100_001;
            MemorySegment payload = shared.allocate(length);
            assertThat(endpoint.borrows(payload, length)).isTrue();
            assertThat(endpoint.borrows(payload, 100)).isFalse();
            assertThat(endpoint.borrows(confined.allocate(length), length)).isFalse();
            assertThat(endpoint.borrows(MemorySegment.ofArray(new byte[length]), length))
                    .isTrue();

            var returned = new AtomicInteger();
            assertThat(endpoint.tryLend(1, 0, 0, 0, 0, payload, 0, length, _ -> returned.incrementAndGet()))
                    .isTrue();
            pes.get(0).send(1, 1);
            payload.fill((byte) 7);
            pes.pollUntil(() -> !pes.get(1).received().isEmpty() && returned.get() > 0);
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(returned).hasValue(1);
            assertThat(pes.get(1).received()).isEqualTo(numbers(2));

            payload.set(JAVA_BYTE, length - 1, (byte) 9);
            assertThat(endpoint.tryLend(1, 2, 0, 0, 0, payload, 0, length, _ -> returned.incrementAndGet()))
                    .isTrue();
            assertThat(returned).hasValue(1);
            pes.pollUntil(() -> pes.get(1).received().size() == 3 && returned.get() == 2);
            assertThat(pes.get(1).lastPayload()).isEqualTo(payload.toArray(JAVA_BYTE));
        }
    }

    public void aPayloadThatCannotBeReadLeavesTheEndpointWorking() {
        try (Pes pes = Pes.connected()) {
            Arena arena = Arena.ofShared();
            MemorySegment freed = arena.allocate(64 << 10);
            arena.close();
            Endpoint endpoint = pes.get(0).to(1);
            assertThatThrownBy(() -> endpoint.trySend(1, 9, 0, 0, 0, freed, 0, 8))
                    .isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> endpoint.tryLend(1, 9, 0, 0, 0, freed, 0, 64 << 10, _ -> {}))
                    .isInstanceOf(IllegalStateException.class);
            pes.get(0).send(1, 0);
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(pes.get(1).received()).containsExactly(0L);
        }
    }

    public void whatArrivedIsDeliveredBeforeAWriteErrorIsReported() {
        try (Pes pes = Pes.connected()) {
            Pe survivor = pes.get(0);
            numbers(500).forEach(number -> pes.get(1).send(0, number));
            pes.get(1).transport().flush();
            pes.get(1).close();
            while (survivor.trySend(1, 0, 0)) {
                survivor.transport().flush();
            }
            Pes.pollUntil(() -> !survivor.failures().isEmpty(), survivor);
            assertThat(survivor.fake().receivedBeforeFailure).isEqualTo(500);
            assertThat(survivor.failures()).singleElement().asString().startsWith("PE 1 failed: the TCP connection");
            assertThat(survivor.transport().drained()).isTrue();
        }
    }

    public void closingOnceDrainedLosesNothingThoughThePeerGoesOnSending() {
        try (Pes pes = Pes.connected()) {
            Pe survivor = pes.get(1);
            int sent = fill(pes.get(0));
            pes.pollUntil(pes.get(0).transport()::drained);
            pes.get(0).close();
            survivor.send(0, 0);
            Pes.pollUntil(() -> !survivor.failures().isEmpty(), survivor);
            assertThat(survivor.received()).isEqualTo(numbers(sent));
        }
    }

    public void watchingNoticesAPeerThatWasNeverTalkedTo() {
        try (Pes pes = new Pes(3)) {
            Pe watcher = pes.get(0);
            pes.get(1).close();
            watcher.to(1).watch();
            Pes.pollUntil(() -> !watcher.failures().isEmpty(), watcher);
            assertThat(watcher.failures()).singleElement().asString().startsWith("PE 1 failed: no TCP connection");
            assertThat(watcher.trySend(1, 0, 0)).isFalse();
        }
    }

    public void interruptsCloseNoConnection() {
        try (Pes pes = new Pes(2)) {
            Thread.currentThread().interrupt();
            pes.get(0).send(1, 0);
            pes.pollUntil(pes.get(0).transport()::drained);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(pes.get(1).received()).containsExactly(0L);
            assertThat(pes.failures()).isEmpty();
        }
    }

    public void aSleeperIsWokenByAMessageAfterALongSpellOfPolling() {
        try (Pes pes = Pes.connected()) {
            Pe sleeper = pes.get(1);
            for (long number : numbers(100)) {
                pes.get(0).send(1, number);
                pes.get(0).transport().flush();
                while (sleeper.received().size() <= number) {
                    sleeper.transport().poll();
                }
            }
            sleeper.transport().poll();
            assertThat(sleeper.transport().arm()).isTrue();
            pes.get(0).send(1, 100);
            pes.get(0).transport().flush();
            sleeper.transport().block(TimeUnit.HOURS.toNanos(1));
            sleeper.transport().poll();
            assertThat(sleeper.received()).isEqualTo(numbers(101));
        }
    }

    public void aSleeperIsWokenByAMessageAndByAWakeThatAPollHasOvertaken() throws Exception {
        try (Pes pes = Pes.connected()) {
            Pe sleeper = pes.get(1);
            assertThat(sleeper.transport().arm()).isTrue();
            sleeper.transport().wake();
            Thread.sleep(1);
            sleeper.transport().poll();
            sleeper.transport().block(TimeUnit.HOURS.toNanos(1));

            assertThat(sleeper.transport().arm()).isTrue();
            var asleep = CompletableFuture.runAsync(() -> sleeper.transport().block(TimeUnit.HOURS.toNanos(1)));
            pes.get(0).send(1, 0);
            pes.get(0).transport().flush();
            asleep.get();
            assertThat(sleeper.transport().poll()).isPositive();
        }
    }
}
