package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jmca.component.Declined;
import org.jmca.fixtures.Packet;
import org.jmca.spi.btl.Endpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class MessagesTest {
    @DataProvider
    Object[][] settings() {
        return new Object[][] {
            {Map.of()},
            {Map.of("credits", 1, "queue_depth", 1, "send_buffers", 1, "receive_buffers", 2, "max_inline", 0)},
            {Map.of("credits", 100, "queue_depth", 5, "receive_buffers", 3, "max_payload", 1024)}
        };
    }

    @Test(dataProvider = "settings", timeOut = 60_000)
    public void floodsArriveWholeAndInOrder(Map<String, Integer> settings) throws Declined {
        try (VerbsJob job = new VerbsJob(3).start(settings)) {
            flood(job);
        }
    }

    public void keepsToTheLimitsOfASmallDevice() throws Declined {
        try (VerbsJob job = new VerbsJob(3)) {
            for (VerbsPe pe : job.pes) {
                DEVICE_ATTR_MAX_QP_WR.set(pe.verbs.device, 8);
                DEVICE_ATTR_MAX_SRQ_WR.set(pe.verbs.device, 20);
                DEVICE_ATTR_MAX_CQE.set(pe.verbs.device, 60);
                pe.verbs.maxInline = 70;
            }
            flood(job.start(Map.of()));
        }
    }

    private static void flood(VerbsJob job) {
        Random random = new Random(1);
        List<List<Packet>> sent = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int tag = 0; tag < 600; tag++) {
            int from = random.nextInt(3);
            int to = (from + 1 + random.nextInt(2)) % 3;
            Endpoint endpoint = job.endpoint(from, to);
            int longest = endpoint.maxPayload();
            byte[] bytes = new byte[random.nextInt(8) == 0 ? longest : random.nextInt(200)];
            random.nextBytes(bytes);
            List<Long> w = random.longs(4).boxed().toList();
            var message =
                    new Packet(from, to, "", tag, w.get(0), w.get(1), w.get(2), w.get(3), MemorySegment.ofArray(bytes));
            job.until(() -> endpoint.trySend(
                    message.kind(), w.get(0), w.get(1), w.get(2), w.get(3), message.payload(), 0, bytes.length));
            sent.get(to).add(message);
        }
        job.settle();
        for (VerbsPe pe : job.pes) {
            job.until(() -> pe.fake.received.size() == sent.get(pe.fake.myPe()).size());
            for (int source = 0; source < 3; source++) {
                assertThat(from(source, pe.fake.received)).isEqualTo(from(source, sent.get(pe.fake.myPe())));
            }
            assertThat(pe.fake.failures).isEmpty();
        }
    }

    private static List<List<Object>> from(int source, List<Packet> messages) {
        return messages.stream()
                .filter(message -> message.from() == source)
                .map(message -> List.of(message.kind(), message.words(), ByteBuffer.wrap(message.bytes())))
                .<List<Object>>map(List::copyOf)
                .toList();
    }

    @DataProvider
    Object[][] scarcities() {
        // The message that connects has spent a credit, which is not yet worth returning.
        return new Object[][] {{"credits", 5, 4}, {"queue_depth", 6, 6}, {"send_buffers", 7, 7}};
    }

    @Test(dataProvider = "scarcities", timeOut = 60_000)
    public void pushesBackAndRecovers(String parameter, int value, int accepted) throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of(parameter, value))) {
            job.connect(0, 1);
            int count = 0;
            while (job.trySend(0, 1, count, 1000)) {
                count++;
            }
            assertThat(count).isEqualTo(accepted);
            job.until(() -> job.trySend(0, 1, 0, 1000));
        }
    }

    public void smallMessagesGoInlineAndAreSeldomSignalled() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("max_inline", 64, "queue_depth", 16))) {
            job.connect(0, 1);
            job.fabric.history.clear();
            for (int i = 0; i < 10; i++) {
                assertThat(job.trySend(0, 1, i, 24)).isTrue();
            }
            assertThat(job.fabric.history).allMatch(request -> request.has(IBV_SEND_INLINE));
            assertThat(job.fabric.history)
                    .filteredOn(request -> request.has(IBV_SEND_SIGNALED))
                    .hasSize(2);
            assertThat(job.trySend(0, 1, 0, 25)).isTrue();
            assertThat(job.fabric.history.getLast().has(IBV_SEND_INLINE)).isFalse();
        }
    }

    public void settingsSizeTheReceiveQueueAndThePayload() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("receive_buffers", 9, "max_payload", 2001))) {
            assertThat(job.pe(0).verbs.sharedQueueSizes).containsExactly(9);
            assertThat(job.endpoint(0, 1).maxPayload()).isEqualTo(2000);
        }
    }

    public void anUnreadablePayloadCostsNoBufferAndNoCredit() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("send_buffers", 1, "credits", 1))) {
            job.connect(0, 1);
            MemorySegment freed;
            try (Arena arena = Arena.ofConfined()) {
                freed = arena.allocate(500);
            }
            assertThatIllegalStateException()
                    .isThrownBy(() -> job.endpoint(0, 1).trySend(0, 0, 0, 0, 0, freed, 0, 500));
            assertThat(job.trySend(0, 1, 7, 500)).isTrue();
            job.settle();
            assertThat(job.pe(1).fake.received).extracting(Packet::kind).containsExactly(7);
        }
    }

    public void armingSeesWhatCameBefore() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.connect(0, 1);
            assertThat(job.pe(1).transport.arm()).isTrue();
            job.trySend(0, 1, 3, 0);
            job.fabric.run();
            assertThat(job.pe(1).transport.arm()).isFalse();
            assertThat(job.pe(1).transport.poll()).isEqualTo(1);
            assertThat(job.pe(1).fake.received).hasSize(1);
        }
    }
}
