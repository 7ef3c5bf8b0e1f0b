package org.jmca.core.global;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.testng.annotations.Test;

@Test
public class BatchLayoutTest {
    private static final int ROUND = 200;
    private static final long BLOCK = 11;

    /** Rounds change between indices that are spread evenly and ones that crowd into a few PEs. */
    public void eachIndexGetsAPlaceOfItsOwnInItsOwnersBatch() {
        SplittableRandom random = new SplittableRandom(1);
        for (int nPes : new int[] {1, 2, 7, 1000}) {
            BatchLayout layout = new BatchLayout(new Distribution(nPes, BLOCK), ROUND);
            for (int round = 0; round < 40; round++) {
                long low = random.nextBoolean() ? 0 : random.nextLong(nPes * BLOCK);
                long high = low == 0 ? nPes * BLOCK : Math.min(nPes * BLOCK, low + BLOCK);
                int count = random.nextBoolean() ? ROUND : random.nextInt(1, ROUND);
                checkRound(layout, nPes, random.longs(3 + count, low, high).toArray(), count);
            }
        }
    }

    private static void checkRound(BatchLayout layout, int nPes, long[] indices, int count) {
        long[] places = new long[count];
        layout.place(indices, 3, count, places);

        long[] owners = new long[BatchLayout.ROOM * ROUND];
        Arrays.fill(owners, -1);
        for (int pe = 0; pe < nPes; pe++) {
            Arrays.fill(owners, layout.start(pe), layout.start(pe) + layout.length(pe), pe);
        }
        assertThat(Arrays.stream(owners).filter(owner -> owner >= 0).count()).isEqualTo(count);
        assertThat(places).doesNotHaveDuplicates();
        assertThat(Arrays.stream(places).map(place -> owners[(int) place]).toArray())
                .isEqualTo(Arrays.stream(indices)
                        .skip(3)
                        .map(index -> index / BLOCK)
                        .toArray());
    }
}
