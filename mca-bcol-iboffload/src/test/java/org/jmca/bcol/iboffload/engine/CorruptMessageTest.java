package org.jmca.bcol.iboffload.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.bcol.iboffload.engine.EngineTest.nativeBytes;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.fixtures.Packet;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** PE 1 waits for a broadcast from PE 0 in step 1 of group 1, and gets something else. */
public class CorruptMessageTest {
    private static final int SMALL = 64;
    private static final int LARGE = 2000;

    @DataProvider
    Object[][] faults() {
        MemorySegment longEnvelope = nativeBytes(24);
        longEnvelope.set(JAVA_LONG, 16, 3);
        MemorySegment endlessEnvelope = nativeBytes(24);
        endlessEnvelope.set(JAVA_LONG, 16, 9999);
        return new Object[][] {
            {SMALL, message(0, 4, 1, 0, 0, 0), "its kind is 4"},
            {SMALL, message(2, 1, 1, 0, 0, SMALL), "no member of group 1"},
            {SMALL, message(0, 1, 1, 0, 0, SMALL + 8), "72 bytes instead of 64"},
            {SMALL, message(0, 1, 1, 0, 0, SMALL - 8), "56 bytes instead of 64"},
            {SMALL, message(0, 1, 2, 0, 0, SMALL), "belongs to step 2"},
            {LARGE, message(0, 1, 1, 0, 0, 136), "no message of the REGULAR queue"},
            {SMALL, message(0, 3, 0, 1, 0, 0), "credits that its sender never had"},
            {SMALL, message(0, 3, 0, 1 << 16, 0, 0), "credits that its sender never had"},
            {SMALL, message(0, 2, 1, 0, 0, SMALL), "nobody asked for"},
            {LARGE, message(0, 2, 1, 0, 8, 64), "for position 8"},
            {LARGE, message(0, 2, 1, 0, 0, LARGE + 8), "2000 are due"},
            {LARGE, message(0, 2, 1, 0, 0, 13), "13 bytes"},
            {LARGE, message(0, 2, 9, 0, 0, 64), "belongs to step 9"},
            {SMALL, message(0, 0, 1, 0, 0, 0), "no message of the BARRIER queue"},
            {SMALL, message(0, 0, 1, 0, 0, 1000), "no message of the BARRIER queue"},
            {SMALL, Messages.forge(0, 0, 1, 0, 0, longEnvelope), "no message of the BARRIER queue"},
            {SMALL, Messages.forge(0, 0, 1, 0, 0, endlessEnvelope), "no message of the BARRIER queue"}
        };
    }

    @Test(dataProvider = "faults")
    public void aFaultIsNamedAndChangesNoMemory(int size, Packet message, String fault) {
        MemorySegment data = nativeBytes(size).fill((byte) 7);
        Cluster cluster = waitingFor(data);
        assertThatThrownBy(() -> cluster.deliver(message))
                .isInstanceOf(CorruptMessage.class)
                .hasMessageContainingAll("from PE " + message.from(), fault);
        assertThat(data.mismatch(nativeBytes(size).fill((byte) 7))).isEqualTo(-1);
    }

    @Test
    public void aSenderWithoutCreditsIsRefused() {
        Cluster cluster = waitingFor(nativeBytes(LARGE));
        cluster.deliver(message(0, 1, 2, 0, 0, 8));
        cluster.deliver(message(0, 1, 3, 0, 0, 8));
        assertThatThrownBy(() -> cluster.deliver(message(0, 1, 4, 0, 0, 8))).hasMessageContaining("had no credit");
    }

    @Test
    public void aStrangersEarlyMessageIsFoundAtTheJoin() {
        Cluster cluster = EngineTest.calm(3, "");
        cluster.deliver(message(2, 1, 1, 0, 0, 8));
        assertThatThrownBy(() -> cluster.team(1, List.of(0, 1)).get(1).group())
                .hasMessageContainingAll("from PE 2", "no member");
    }

    @Test(timeOut = 60_000)
    public void randomMessagesAreTakenOrNamedButNeverOverrun() {
        Random random = new Random(1);
        int refused = 0;
        for (int trial = 0; trial < 500; trial++) {
            MemorySegment guarded = nativeBytes(3 * LARGE);
            int size = random.nextBoolean() ? SMALL : LARGE;
            Cluster cluster = waitingFor(guarded.asSlice(LARGE, size));
            try {
                for (int i = 0; i < 5; i++) {
                    long[] words = {0, 0, 0, 1, 1, 1, SMALL, random.nextLong()};
                    byte[] payload = new byte[random.nextBoolean() ? SMALL : random.nextInt(2 * LARGE)];
                    random.nextBytes(payload);
                    long[] w = random.ints(3, 0, words.length)
                            .mapToLong(at -> words[at])
                            .toArray();
                    cluster.deliver(
                            Messages.forge(0, random.nextInt(5), w[0], w[1], w[2], MemorySegment.ofArray(payload)));
                }
            } catch (CorruptMessage expected) {
                refused++;
            }
            guarded.asSlice(LARGE, size).fill((byte) 0);
            assertThat(guarded.mismatch(nativeBytes(3 * LARGE))).isEqualTo(-1);
        }
        assertThat(refused).isGreaterThan(400);
    }

    private static Cluster waitingFor(MemorySegment data) {
        Cluster cluster = EngineTest.calm(3, "credits=2 eager_limit=128");
        cluster.team(1, List.of(0, 1)).get(1).group().broadcast(data, 0);
        return cluster;
    }

    private static Packet message(int from, int kind, long step, long credits, long position, int length) {
        return Messages.forge(from, kind, step, credits, position, nativeBytes(length));
    }
}
