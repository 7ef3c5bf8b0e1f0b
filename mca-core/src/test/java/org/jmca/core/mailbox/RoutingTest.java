package org.jmca.core.mailbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.testng.annotations.Test;

@Test
public class RoutingTest {
    public void aTeamWithinTheLimitHasNoRelays() {
        Routing routing = Routing.of(32, 32);
        assertThat(routing.hasRelays()).isFalse();
        assertThat(IntStream.range(0, 32)).allMatch(to -> routing.nextHop(5, to) == to);
        assertThat(Routing.of(33, 32).hasRelays()).isTrue();
    }

    public void anyNumberOfMembersNeedsTwoHopsAndFewNeighbours() {
        IntStream.concat(IntStream.rangeClosed(2, 150), IntStream.of(993, 1021, 1024, 1025))
                .forEach(RoutingTest::check);
    }

    public void batchesShrinkAsNeighboursGrowUnlessTheirSizeIsSet() {
        MailboxSettings automatic = new MailboxSettings(0, 32, Duration.ZERO);
        assertThat(IntStream.of(2, 16, 64, 1024).map(size -> automatic.batchWords(Routing.of(size, 32))))
                .containsExactly(32768, 8192, 8738, 4096);
        assertThat(new MailboxSettings(800, 32, Duration.ZERO).batchWords(Routing.of(2, 32)))
                .isEqualTo(100);
    }

    private static void check(int size) {
        Routing routing = Routing.of(size, 1);
        BitSet[] neighbours = new BitSet[size];
        Arrays.setAll(neighbours, _ -> new BitSet());
        int strays = 0;
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                int hop = routing.nextHop(from, to);
                strays += (routing.isDirect(from, hop) ? hop == to : routing.isDirect(hop, to)) ? 0 : 1;
                neighbours[from].set(hop);
                neighbours[hop].set(from);
            }
        }
        assertThat(strays).as("routes that do not arrive, among %d", size).isZero();
        assertThat(Arrays.stream(neighbours).mapToInt(BitSet::cardinality).max().orElseThrow())
                .as("neighbours among %d", size)
                .isLessThanOrEqualTo(2 * (int) Math.ceil(Math.sqrt(size)) + 1);
    }
}
