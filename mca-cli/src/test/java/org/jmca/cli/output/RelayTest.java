package org.jmca.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jmca.cli.os.Descriptors;
import org.testng.annotations.Test;

/** What a relay passes on after the PEs have ended. */
public class RelayTest {
    @Test(timeOut = 60_000)
    public void anOpenLineSurvivesAChildThatKeepsThePipe() throws IOException, InterruptedException {
        Descriptors.Pipe child = Descriptors.pipe();
        Descriptors.Pipe shown = Descriptors.pipe();
        byte[] text = "whole\nopen".getBytes(UTF_8);
        Descriptors.write(child.writeEnd(), text, 0, text.length);
        Relay relay = new Relay(shown.writeEnd());
        relay.add(child.readEnd(), new byte[0], null);
        relay.start(_ -> {});
        relay.drain();
        relay.close();
        relay.closed.await();
        try (InputStream in = new FileInputStream("/proc/self/fd/" + shown.readEnd())) {
            Descriptors.close(shown.writeEnd());
            byte[] read = new byte[100];
            assertThat(new String(read, 0, in.read(read), UTF_8)).isEqualTo("whole\nopen");
        } finally {
            Descriptors.close(shown.readEnd());
            Descriptors.close(child.writeEnd());
        }
    }
}
