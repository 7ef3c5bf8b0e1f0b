package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import org.testng.annotations.Test;

/** What a pump passes on after its PE has ended. */
public class LastOutputTest {
    @Test(timeOut = 60_000)
    public void anOpenLineSurvivesAChildThatKeepsThePipe() throws IOException, InterruptedException {
        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        Pipe pipe = Pipe.open();
        try (var child = Channels.newOutputStream(pipe.sink())) {
            child.write("whole\nopen".getBytes(UTF_8));
            Pump pump = new Pump(Channels.newInputStream(pipe.source()), new Sink(shown), 0, new byte[0]);
            pump.start();
            while (shown.size() == 0) {
                Thread.sleep(1);
            }
            pump.finish(System.nanoTime());
            assertThat(shown.toString(UTF_8)).isEqualTo("whole\nopen");
        }
    }
}
