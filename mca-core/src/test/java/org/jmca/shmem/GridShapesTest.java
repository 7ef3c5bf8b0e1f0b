package org.jmca.shmem;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.Arrays;
import org.testng.annotations.Test;

public class GridShapesTest {
    @Test
    public void zerosAreChosenLargerFirstAroundTheGivenLengths() {
        assertEquals(GridShapes.complete(new int[2], 72), new int[] {9, 8});
        assertEquals(GridShapes.complete(new int[2], 7), new int[] {7, 1});
        assertEquals(GridShapes.complete(new int[4], 20), new int[] {5, 2, 2, 1});
        assertEquals(GridShapes.complete(new int[] {0, 2, 0}, 24), new int[] {4, 2, 3});
        assertEquals(GridShapes.complete(new int[] {2, 3}, 6), new int[] {2, 3});
        assertEquals(
                Arrays.stream(GridShapes.complete(new int[100_000], 1 << 20)).sum(), 100_020);
    }

    @Test
    public void noOtherThreeLengthsAreCloserTogether() {
        for (int size = 1; size <= 1000; size++) {
            int[] chosen = GridShapes.complete(new int[3], size);
            assertEquals(chosen[0] * chosen[1] * chosen[2], size);
            assertTrue(chosen[0] >= chosen[1] && chosen[1] >= chosen[2], Arrays.toString(chosen));
            for (int least = 1; least * least * least <= size; least++) {
                for (int middle = least; least * middle * middle <= size; middle++) {
                    if (size % (least * middle) == 0) {
                        assertTrue(size / (least * middle) - least >= chosen[0] - chosen[2], Arrays.toString(chosen));
                    }
                }
            }
        }
    }

    @Test
    public void aShapeThatDoesNotFitIsShown() {
        // The last one's product is 6 in int arithmetic.
        for (int[] shape : new int[][] {{4, 0}, {2, 2}, {3}, {-2, -3}, {6, 65_537, 1 << 16}, {2, 3, 641, 6_700_417}}) {
            String message = expectThrows(IllegalArgumentException.class, () -> GridShapes.complete(shape, 6))
                    .getMessage();
            assertTrue(message.contains(Arrays.toString(shape)), message);
        }
    }
}
