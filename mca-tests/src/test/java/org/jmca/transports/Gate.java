package org.jmca.transports;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jmca.cli.Jobs;

/** The file that a {@link Gated} job waits for. */
final class Gate implements AutoCloseable {
    private final Path file;

    Gate() throws IOException {
        file = Files.createTempDirectory("jmca-gate").resolve("open");
    }

    /** The program's words for {@code mca run} or {@code mca exec}. */
    List<String> program() {
        return List.of("-cp", Jobs.testClasses(), Gated.class.getName(), file.toString());
    }

    void open() throws IOException {
        Files.createFile(file);
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(file);
        Files.delete(file.getParent());
    }
}
