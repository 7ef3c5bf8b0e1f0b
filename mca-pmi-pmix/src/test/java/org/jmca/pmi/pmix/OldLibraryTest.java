package org.jmca.pmi.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** In PMIx 2 and 3, {@code PMIx_Register_event_handler} is void and gives its status to a callback. */
@Test(timeOut = 60_000)
public class OldLibraryTest {
    public void whatIsLeftInTheResultRegisterIsNoError() throws Exception {
        assertThat(new PmixLauncher(standIn(0, -12345)).nPes()).isEqualTo(1);
    }

    public void aRefusalIsTakenFromTheCallback() throws Exception {
        Libpmix library = standIn(-31, 0);
        assertThatThrownBy(() -> new PmixLauncher(library))
                .hasMessageContaining("cannot watch the launcher: the callback's status");
    }

    private static Libpmix standIn(int status, int leftOver) throws IOException, InterruptedException {
        if (!Files.exists(Path.of("/usr/bin/gcc"))) {
            throw new SkipException("needs gcc");
        }
        Path folder = Files.createDirectories(Path.of("target", "abi")).toAbsolutePath();
        String library = folder.resolve("libpmix" + status + ".so").toString();
        AbiTest.run(
                "gcc",
                "-shared",
                "-fPIC",
                "-pthread",
                "-DSTATUS=" + status,
                "-DLEFT_OVER=" + leftOver,
                "-o",
                library,
                "src/test/resources/pmix2.c");
        return Libpmix.load(library);
    }
}
