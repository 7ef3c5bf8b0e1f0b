package org.jmca.spi.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import org.testng.annotations.Test;

public class KernelFileTest {
    @Test
    public void aFieldIsFoundByTheStartOfItsLine() {
        KernelFile file = new KernelFile("PPid:\t1\nPid:\t22 \nPid:\t3");
        assertThat(file.field("Pid:")).isEqualTo("22");
        assertThat(file.field("Uid:")).isEmpty();
    }

    @Test
    public void anInterruptedThreadCanRead() throws IOException {
        Thread.currentThread().interrupt();
        try {
            assertThat(KernelFile.read(Path.of("/proc/self/status")).field("Pid:"))
                    .isEqualTo(Long.toString(ProcessHandle.current().pid()));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    public void anAbsentFileIsRefusedOrEmpty() {
        Path absent = Path.of("/proc/self/absent");
        assertThatIOException().isThrownBy(() -> KernelFile.read(absent));
        assertThat(KernelFile.readOrEmpty(absent).lines()).isEmpty();
    }
}
