package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.JobFolder;
import org.jmca.cli.os.OwnProcess;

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

    private final ChildProcess shell;
    private final int shellInput;

    JobCleaner(JobFolder folder) {
        try {
            Descriptors.hideFromChildren();
            Descriptors.Pipe pipe = Descriptors.pipe();
            int nowhere = Descriptors.openNull();
            List<String> command = List.of("setsid", "sh", "-c", SCRIPT, "mca-cleaner", folder.name());
            shell = ChildProcess.start(command, OwnProcess.environment(), pipe.readEnd(), nowhere, nowhere);
            shellInput = pipe.writeEnd();
            Descriptors.close(pipe.readEnd());
            Descriptors.close(nowhere);
        } catch (CommandException e) {
            folder.delete();
            throw e;
        }
    }

    /** Says which PEs are running now. If somebody has killed the shell, the job goes on without it. */
    void guard(List<PeProcess> pes) {
        StringBuilder line = new StringBuilder();
        for (PeProcess pe : pes) {
            if (pe.running()) {
                line.append(pe.process.pid()).append(' ');
            }
        }
        byte[] bytes = line.append('\n').toString().getBytes(US_ASCII);
        Descriptors.write(shellInput, bytes, 0, bytes.length);
    }

    /** The caller has ended the PEs, and waits here until the folder is gone. */
    @Override
    public void close() {
        guard(List.of());
        Descriptors.close(shellInput);
        shell.awaitExit();
    }
}
