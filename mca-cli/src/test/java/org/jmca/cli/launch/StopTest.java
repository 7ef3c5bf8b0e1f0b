package org.jmca.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import org.testng.annotations.Test;

/** What is left when the launcher ends a job itself. */
public class StopTest {
    @Test(timeOut = 60_000)
    public void aChildThatOutlastsItsScriptIsKilled() throws IOException {
        // The shell ends of SIGTERM, and its child does not. The child's end closes the pipe to cat.
        String script = "(trap '' TERM; echo ready; exec sleep 120) & wait";
        List<Process> pipeline = ProcessBuilder.startPipeline(
                List.of(new ProcessBuilder("sh", "-c", script), new ProcessBuilder("cat")));
        var output = pipeline.getLast().inputReader();
        assertThat(output.readLine()).isEqualTo("ready");
        List<Pe> pes = List.of(new Pe(0, pipeline.getFirst()));
        FailureLog failures = new FailureLog(new Sink(OutputStream.nullOutputStream()));
        try (JobCleaner cleaner = new JobCleaner();
                PmiServer server = new PmiServer(cleaner.folder().resolve("pmi"), pes, 1, failures)) {
            Supervisor supervisor = new Supervisor(pes, server, cleaner, failures, Duration.ofMillis(1));
            supervisor.watch(pes.getFirst());
            assertThat(supervisor.run()).isEqualTo(124);
        }
        assertThat(output.readLine()).isNull();
    }
}
