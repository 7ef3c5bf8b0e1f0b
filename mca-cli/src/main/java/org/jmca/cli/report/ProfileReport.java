package org.jmca.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jmca.cli.os.CommandException;

/** The report on a folder of recordings. */
public final class ProfileReport {
    private final Path folder;
    private final JobProfile job;
    private final List<CallLine> lines;
    private final List<String> written = new ArrayList<>();

    private interface Content {
        void writeTo(Writer out) throws IOException;
    }

    ProfileReport(Path folder, JobProfile job) {
        this.folder = folder;
        this.job = job;
        this.lines = CallLine.of(job);
    }

    /** Reads the newest run that the folder has recordings of. */
    public static ProfileReport read(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw CommandException.usage(
                    folder + (Files.exists(folder) ? " is not a folder" : ": there is no such folder")
                            + ". Name the one that --profile or profile_dir was given.");
        }
        List<Path> files = recordingsIn(folder);
        if (files.isEmpty()) {
            throw CommandException.failure(folder + " has no recordings (*.jfr). Make them with \"mca run --profile "
                    + folder + " ...\", or with the parameter profile_dir.");
        }
        return new ProfileReport(folder, JobProfile.read(folder, files));
    }

    /** Writes the page and the trace, and returns whether that worked. */
    public boolean writeFiles(Consumer<String> errors) {
        try {
            written.add("Timeline and traffic: "
                    + write("report", ".html", HtmlReport.START, out -> HtmlReport.write(job, lines, out)));
            written.add("Trace for Perfetto: "
                    + write("trace", ".json", TraceFile.START, out -> TraceFile.write(job, out)));
            return true;
        } catch (IOException e) {
            errors.accept("mca: cannot write the page and the trace to " + folder + ": " + e
                    + ". Copy the recordings to a folder that is writable and has room.");
            return false;
        }
    }

    /** The tables, and the names of the files that have been written. */
    public String text() {
        return TextReport.render(job, lines, written);
    }

    public String json() {
        return JsonReport.render(job, lines);
    }

    static List<Path> recordingsIn(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jfr") && Files.isRegularFile(file))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw CommandException.failure("cannot read the folder " + folder + ": " + e);
        }
    }

    /** It replaces only a file that begins as its own do. Beside any other, it takes the next free name. */
    private Path write(String name, String extension, String start, Content content) throws IOException {
        Path file = folder.resolve(name + extension);
        for (int number = 2; !isFreeOrOurs(file, start); number++) {
            file = folder.resolve(name + "-" + number + extension);
        }
        Path unfinished = folder.resolve("." + name + "-" + UUID.randomUUID());
        try {
            try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(unfinished), UTF_8))) {
                content.writeTo(out);
            }
            return Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    private static boolean isFreeOrOurs(Path file, String start) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return !Files.exists(file, LinkOption.NOFOLLOW_LINKS);
        }
        byte[] expected = start.getBytes(UTF_8);
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(expected.length), expected);
        }
    }
}
