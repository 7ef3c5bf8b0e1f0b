package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.jmca.btl.verbs.connect.Hello;
import org.jmca.btl.verbs.datapath.Credits;
import org.jmca.btl.verbs.datapath.MessageHeader;
import org.jmca.btl.verbs.datapath.RemoteKeys;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.Gid;
import org.jmca.btl.verbs.device.PortAddress;
import org.jmca.btl.verbs.device.QueuePair;
import org.testng.annotations.Test;

/** Seeded properties of the decoders and of the flow control. */
public class WireTest {
    @Test
    public void aHelloSurvivesOnlyUntouchedAndWithItsSecret() {
        Random r = new Random(3);
        for (int round = 0; round < 500; round++) {
            byte[] secret = new byte[32];
            r.nextBytes(secret);
            int[] n = r.ints(8).toArray();
            Hello hello = new Hello(
                    n[0],
                    n[1],
                    n[2],
                    n[3],
                    new QueuePair.ConnectInfo(n[4], n[5], n[6], r.nextBoolean(), n[7], r.nextLong()));
            byte[] datagram = hello.encode(secret);
            assertThat(Hello.decode(datagram, secret)).contains(hello);
            assertThat(datagram.length).isLessThanOrEqualTo(DatagramPort.OUTGOING_SIZE);

            assertThat(Hello.decode(flipped(datagram, r), secret)).isEmpty();
            assertThat(Hello.decode(datagram, flipped(secret, r))).isEmpty();
            assertThat(Hello.decode(Arrays.copyOf(datagram, r.nextInt(datagram.length)), secret))
                    .isEmpty();
            assertThat(Hello.decode(Arrays.copyOf(datagram, datagram.length + 1), secret))
                    .isEmpty();
        }
    }

    private static byte[] flipped(byte[] bytes, Random random) {
        byte[] copy = bytes.clone();
        copy[random.nextInt(copy.length)] ^= (byte) (1 << random.nextInt(8));
        return copy;
    }

    @Test
    public void aHeaderIsValidOnlyWithAKnownTypeAndItsLength() {
        Random r = new Random(4);
        for (int round = 0; round < 5_000; round++) {
            MemorySegment frame = MemorySegment.ofArray(r.longs(16).toArray());
            int type = r.nextInt(r.nextBoolean() ? 6 : 1 << 16);
            int length = r.nextBoolean() ? MessageHeader.SIZE : r.nextInt(129);
            MessageHeader.write(frame, 0, type, 0, 0, 0, 0, 0, 0);
            int longest = type == MessageHeader.MESSAGE ? MessageHeader.SIZE + 64 : MessageHeader.SIZE;
            assertThat(MessageHeader.valid(frame.asSlice(0, length), 0, length, 64))
                    .isEqualTo(type >= 1 && type <= 4 && length >= MessageHeader.SIZE && length <= longest);
        }
    }

    @Test
    public void aKeyCountsOnlyWithItsOpenTicket() {
        Random r = new Random(5);
        RemoteKeys keys = new RemoteKeys();
        RemoteKeys.Key key = new RemoteKeys.Key(1, 2, 3);
        long ticket = keys.nextTicket();
        keys.asked(7, ticket);
        for (int round = 0; round < 1_000; round++) {
            keys.answered(r.nextBoolean() ? r.nextInt() : r.nextInt(7), ticket, key);
            keys.answered(7, r.nextLong(), key);
        }
        for (int segment = 0; segment < 1024; segment++) {
            assertThat(keys.get(segment)).isNull();
        }
        keys.answered(7, ticket, key);
        assertThat(keys.get(7)).isEqualTo(key);
        keys.forget(7);
        assertThat(keys.get(7)).isNull();
    }

    @Test
    public void addressesSurviveAndTruncatedOnesAreRefused() {
        Random r = new Random(6);
        for (int round = 0; round < 200; round++) {
            var address = new PortAddress(r.nextInt(1 << 16), new Gid(r.nextLong(), r.nextLong()), r.nextInt(1 << 24));
            String text = PortAddress.format(List.of(PortAddress.NONE, address));
            assertThat(PortAddress.parse(text, 1)).isEqualTo(address);
            String cut = text.substring(0, r.nextInt(text.lastIndexOf(',') + 2));
            assertThatIllegalArgumentException().isThrownBy(() -> PortAddress.parse(cut, 1));
        }
    }

    private record Frame(int type, int credits) {}

    @Test
    public void creditsBoundTheMessagesInFlightAndNeverRunDry() {
        Random r = new Random(7);
        for (int window = 1; window <= 9; window++) {
            List<Credits> ends = List.of(new Credits(window), new Credits(window));
            List<Queue<Frame>> toward = List.of(new ArrayDeque<>(), new ArrayDeque<>());
            for (int step = 0; step < 3_000; step++) {
                int side = r.nextInt(2);
                Credits end = ends.get(side);
                Queue<Frame> out = toward.get(1 - side);
                if (r.nextBoolean() && end.canSend()) {
                    send(end, MessageHeader.MESSAGE, out);
                } else if (!toward.get(side).isEmpty()) {
                    Frame frame = toward.get(side).remove();
                    assertThat(end.received(frame.type(), frame.credits())).isTrue();
                    if (end.overdue()) {
                        send(end, MessageHeader.CREDITS, out);
                    }
                }
                assertThat(out.stream()
                                .filter(frame -> frame.type() == MessageHeader.MESSAGE)
                                .count())
                        .isLessThanOrEqualTo(window);
                assertThat(end.canSend() || !toward.stream().allMatch(Queue::isEmpty))
                        .isTrue();
            }
        }
    }

    private static void send(Credits end, int type, Queue<Frame> wire) {
        wire.add(new Frame(type, end.owed()));
        end.sent(type);
    }

    @Test
    public void forgedCreditsAndMessagesWithoutCreditAreRefused() {
        Credits credits = new Credits(1);
        assertThat(credits.received(MessageHeader.CREDITS, 1)).isFalse();
        assertThat(credits.received(MessageHeader.MESSAGE, 0)).isTrue();
        assertThat(credits.received(MessageHeader.MESSAGE, 0)).isFalse();
    }
}
