package org.jmca.component.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.component.select.Bench.ONE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.jmca.component.Log;
import org.testng.annotations.Test;

/** What the selector tells the logger and Flight Recorder. */
public class RecordsTest {
    private static List<String> logged(String verbose) {
        Bench bench = new Bench();
        bench.add(ONE, "a", 1).making(context -> {
            context.log().log(Log.TRACE, "a {0}\npacket");
            return "a";
        });
        List<String> lines = new ArrayList<>();
        Logger logger = Logger.getLogger("org.jmca.one.a");
        logger.setFilter(entry -> !lines.add(entry.getMessage()));
        try (Selector selector = bench.set("one_a_verbose", verbose).create()) {
            selector.labelLogs("PE 3");
            selector.open(ONE, Map.of());
            selector.init(ONE, Map.of());
        } finally {
            logger.setFilter(null);
        }
        return lines;
    }

    @Test
    public void verboseFiltersTheLog() {
        String decision = "[PE 3] one/a: selected: it ranks first of the usable";
        assertThat(logged("0")).isEmpty();
        assertThat(logged("40")).containsExactly(decision);
        assertThat(logged("60")).containsExactly("[PE 3] one/a: a {0} packet", decision);
    }

    @Test
    public void aRecordingHasEachDecision() throws IOException {
        Bench bench = new Bench();
        bench.add(ONE, "a", 2);
        bench.add(ONE, "b", 1);
        Path file = Files.createTempFile("decisions", ".jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            bench.select(ONE);
            recording.dump(file);
            assertThat(RecordingFile.readAllEvents(file))
                    .filteredOn(event -> event.getEventType().getName().equals("org.jmca.ComponentDecision"))
                    .map(event -> event.getString("component") + " " + event.getString("outcome"))
                    .contains("one/b lost: a ranks higher, at priority 2");
        } finally {
            Files.delete(file);
        }
    }
}
