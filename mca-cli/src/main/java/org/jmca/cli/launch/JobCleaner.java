package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Owns a job's private folder. A shell in a session of its own removes it, and kills the PEs that still run and all
 * below them, as soon as its input ends: that is also when the launcher dies of {@code kill -9}.
 */
final class JobCleaner implements AutoCloseable {
    /** Each generation is stopped before its children are listed, so that none can start another unseen. */
    private static final String SCRIPT = """
            pids= all=
            while read -r line; do pids=$line; done
            while [ -n "$pids" ]; do
                kill -STOP $pids
                all="$all $pids"
                parents=$(echo $pids | tr ' ' '|')
                pids=$(grep -lsE "^PPid:[[:space:]]+($parents)\\$" /proc/[0-9]*/status | cut -d/ -f3)
            done
            [ -z "$all" ] || kill -KILL $all
            exec rm -rf -- "$1"
            """;

    private final Path folder;
    private final Process shell;

    JobCleaner() throws IOException {
        // Files.createTempDirectory would start a SecureRandom. Creation fails if the name is taken, so any will do.
        String name = "mca-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        folder = Files.createDirectory(
                Path.of(System.getProperty("java.io.tmpdir"), name).toAbsolutePath(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        try {
            shell = new ProcessBuilder("setsid", "sh", "-c", SCRIPT, "mca-cleaner", folder.toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            Files.delete(folder);
            throw e;
        }
    }

    Path folder() {
        return folder;
    }

    /** Says which PEs are running now. */
    void guard(List<Pe> pes) throws IOException {
        StringBuilder line = new StringBuilder();
        for (Pe pe : pes) {
            if (pe.running()) {
                line.append(pe.process.pid()).append(' ');
            }
        }
        if (shell.isAlive()) {
            OutputStream input = shell.getOutputStream();
            input.write(line.append('\n').toString().getBytes(US_ASCII));
            input.flush();
        }
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        try {
            shell.waitFor();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
