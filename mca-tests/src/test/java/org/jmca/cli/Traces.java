package org.jmca.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The processes and files of a running job, none of which may outlast it. */
record Traces(List<Long> pes, List<Long> processes, List<Path> files) {
    private static final Pattern SOCKET = Pattern.compile("JMCA_SOCKET=([^\0]*)");
    private static final Pattern SHARED_FILE = Pattern.compile("(?m) rw.s .* (/(?!memfd:).*)$");

    static Traces of(Jobs.Running running, List<Long> pes) throws IOException {
        List<Long> processes =
                running.handle().descendants().map(ProcessHandle::pid).toList();
        assertThat(processes).containsAll(pes);
        List<Path> files = new ArrayList<>();
        for (long pid : pes) {
            Matcher socket = SOCKET.matcher(Files.readString(Path.of("/proc/" + pid + "/environ"), ISO_8859_1));
            assertThat(socket.find()).isTrue();
            files.add(Path.of(socket.group(1)).getParent());
            SHARED_FILE
                    .matcher(Files.readString(Path.of("/proc/" + pid + "/maps"), ISO_8859_1))
                    .results()
                    .forEach(match -> files.add(Path.of(match.group(1))));
        }
        assertThat(files.getFirst()).isDirectory();
        return new Traces(pes, processes, files);
    }

    void awaitGone() throws InterruptedException {
        long deadline = System.nanoTime() + Duration.ofSeconds(10).toNanos();
        while (!left().isEmpty() && System.nanoTime() < deadline) {
            Thread.sleep(20);
        }
        assertThat(left()).isEmpty();
    }

    private List<Object> left() {
        List<Object> left = new ArrayList<>();
        // An orphan stays a zombie where nothing reaps it, but a zombie has no executable.
        processes.stream()
                .filter(pid -> Files.exists(Path.of("/proc/" + pid + "/exe")))
                .forEach(left::add);
        files.stream().filter(Files::exists).forEach(left::add);
        return left;
    }
}
