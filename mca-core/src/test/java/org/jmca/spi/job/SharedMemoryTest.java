package org.jmca.spi.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.Test;

public class SharedMemoryTest {
    private static final long KIB = 1 << 10;

    @Test
    public void aRangeIsReservedInPiecesThatFitBetweenAProfilersSignals() throws IOException {
        List<List<Long>> calls = new ArrayList<>();

        SharedMemory.reserve(4 * KIB, 600 * KIB, (offset, length) -> {
            calls.add(List.of(offset / KIB, length / KIB));
            return 0;
        });

        assertThat(calls).containsExactly(List.of(4L, 256L), List.of(260L, 256L), List.of(516L, 88L));
    }

    @Test
    public void aShortageInALaterPieceIsReported() {
        long noSpace = -28;

        assertThatThrownBy(() -> SharedMemory.reserve(0, 600 * KIB, (offset, _) -> offset == 0 ? 0 : noSpace))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("cannot reserve 614400 bytes");
    }
}
