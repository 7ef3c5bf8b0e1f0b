package org.jmca.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jmca.cli.report.PeProfile.Sample;

/** The moments at which one JVM's sampler found a thread in the application's own code. */
final class Sightings {
    private final List<Sighting> all = new ArrayList<>();

    private record Line(String method, int number) {}

    private record Sighting(Instant time, long thread, Line line) {}

    void add(Instant time, long thread, String method, int lineNumber) {
        all.add(new Sighting(time, thread, new Line(method, lineNumber)));
    }

    List<Sample> during(Instant from, Instant until, LongPredicate threads) {
        List<Sample> lines = new ArrayList<>();
        all.stream()
                .filter(each -> each.time.isAfter(from) && each.time.isBefore(until) && threads.test(each.thread))
                .collect(Collectors.groupingBy(Sighting::line, Collectors.counting()))
                .forEach((line, count) -> lines.add(new Sample(line.method, line.number, count)));
        return lines;
    }
}
