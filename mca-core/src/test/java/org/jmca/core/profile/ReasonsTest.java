package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.testng.annotations.Test;

@Test
public class ReasonsTest {
    private record Pending(int from, int until) implements AsyncCall {
        @Override
        public Activity activity() {
            return Activity.MESSAGE;
        }

        @Override
        public CompletableFuture<?> toCompletableFuture() {
            return new CompletableFuture<>();
        }

        @Override
        public void describe(Call wait) {}
    }

    public void aWaitCountsWhileAnyCallWasPending() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            BitSet pending = new BitSet();
            Reasons reasons = null;
            int longest = 0;
            for (int until = 1; until < 100; until += 1 + random.nextInt(20)) {
                int from = random.nextInt(8) == 0 ? 0 : Math.max(0, until - 1 - random.nextInt(30));
                pending.set(from, until);
                longest = Math.max(longest, until - from);
                reasons = Reasons.with(reasons, new Pending(from, until), from, until);

                assertThat(reasons.until() - reasons.from() - reasons.gaps())
                        .isBetween((long) longest, (long) pending.cardinality());
                assertThat(reasons.longestNanos()).isEqualTo(longest);
            }
        }
    }

    public void theTimeBetweenTwoCallsIsLeftOutUnlessAThirdSpansIt() {
        Pending spanning = new Pending(0, 60);
        Reasons two = Reasons.with(Reasons.with(null, new Pending(0, 10), 0, 10), new Pending(30, 50), 30, 50);
        Reasons three = Reasons.with(two, spanning, 0, 60);

        assertThat(two.gaps()).isEqualTo(20);
        assertThat(three.gaps()).isZero();
        assertThat(three.longest()).isEqualTo(spanning);
    }
}
