package org.jmca.spi.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/**
 * What a file of {@code /proc} or {@code /sys} held when it was read. Reading works on an interrupted thread too.
 *
 * @param text without the white space around it
 */
public record KernelFile(String text) {
    /** Reads a file that must be there. */
    public static KernelFile read(Path file) throws IOException {
        // The wrapper only reads. FileInputStream would also seek, which some of these files refuse.
        try (InputStream in = new DataInputStream(new FileInputStream(file.toFile()))) {
            return new KernelFile(new String(in.readAllBytes(), UTF_8).strip());
        }
    }

    /** Reads a file that may be absent or unreadable, and then counts as empty. */
    public static KernelFile readOrEmpty(Path file) {
        try {
            return read(file);
        } catch (IOException absent) {
            return new KernelFile("");
        }
    }

    /** Its lines. An empty file has none. */
    public List<String> lines() {
        return text.isEmpty() ? List.of() : List.of(text.split("\n", -1));
    }

    /** The rest of the first line that starts with a label such as "Uid:", or an empty text if there is none. */
    public String field(String label) {
        for (String line : lines()) {
            if (line.startsWith(label)) {
                return line.substring(label.length()).strip();
            }
        }
        return "";
    }
}
