package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.JobFolder;
import org.testng.annotations.Test;

/** What is left when the launcher ends a job itself. */
public class StopTest {
    @Test(timeOut = 60_000)
    public void aChildThatOutlastsItsScriptIsKilledAfterTheGraceTime() throws IOException {
        // The shell ends of SIGTERM, and its child does not. The child's end closes the pipe.
        List<String> script = List.of("sh", "-c", "(trap '' TERM; echo ready; exec sleep 120) & wait");
        Descriptors.Pipe pipe = Descriptors.pipe();
        ChildProcess shell = ChildProcess.start(script, System.getenv(), Descriptors.INPUT, pipe.writeEnd());
        BufferedReader output = Files.newBufferedReader(Path.of("/proc/self/fd/" + pipe.readEnd()));
        Descriptors.close(pipe.writeEnd());
        Descriptors.close(pipe.readEnd());
        assertThat(output.readLine()).isEqualTo("ready");
        List<PeProcess> pes = List.of(new PeProcess(0, shell));
        List<String> messages = new ArrayList<>();
        FailureLog failures = new FailureLog(messages::add);
        JobShape shape = new JobShape(1, 0, Duration.ofMillis(1), Duration.ofMillis(50), false, List.of());
        try (output;
                JobCleaner cleaner = new JobCleaner(JobFolder.create());
                PmiServer server = new PmiServer(pes, 1, failures)) {
            Supervisor supervisor = new Supervisor(pes, server, cleaner, failures, shape);
            supervisor.watch(pes.getFirst());
            assertThat(supervisor.run(messages::add)).isEqualTo(124);
            supervisor.account(messages::add);
            assertThat(output.readLine()).isNull();
        }
        assertThat(messages.getLast()).startsWith("mca: killed PE 0, still running 0.05 s after SIGTERM");
    }
}
