package org.jmca.core.global;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.testng.annotations.Test;

@Test
public class DistributionTest {
    public void theOwnerIsTheQuotientAtBothEndsOfEveryKindOfBlock() {
        SplittableRandom random = new SplittableRandom(1);
        int nPes = 1 << 16;
        for (int bits = 0; bits < 46; bits++) {
            long power = 1L << bits;
            for (long block : new long[] {power, power + 1, 2 * power - 1, random.nextLong(power, 2 * power)}) {
                Distribution distribution = new Distribution(nPes, block);
                for (int pe : new int[] {0, 1, random.nextInt(nPes), nPes - 1}) {
                    assertThat(distribution.ownerOf(pe * block)).isEqualTo(pe);
                    assertThat(distribution.ownerOf(pe * block + block - 1)).isEqualTo(pe);
                }
            }
        }
    }
}
