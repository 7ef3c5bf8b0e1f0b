package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jmca.component.SetupException;
import org.testng.annotations.Test;

public class ProcessorTest {
    @Test
    public void aProcessorHasItsOwnNumbersOrIsRefused() {
        assertThat(Processor.of("amd64").futexCall()).isEqualTo(202);
        assertThat(Processor.of("aarch64").futexCall()).isEqualTo(98);
        for (String other : List.of("ppc64le", "s390x", "arm")) {
            assertThatThrownBy(() -> Processor.of(other))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContainingAll(other + ";", "amd64, aarch64");
        }
    }
}
