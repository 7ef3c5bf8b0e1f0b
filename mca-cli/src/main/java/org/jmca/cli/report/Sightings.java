package org.jmca.cli.report;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jmca.cli.report.PeProfile.Sample;
import org.jmca.cli.report.PeProfile.Samples;
import org.jmca.core.profile.ProfileFolder;

/** The moments at which one JVM's sampler found a thread in the application's own code. */
final class Sightings {
    private static final long SHORTEST_PERIOD_NANOS = 1_000_000;

    private final List<Sighting> all = new ArrayList<>();

    private record Line(String method, int number) {}

    private record Sighting(Instant time, long thread, Line line) {}

    void add(Instant time, long thread, String method, int lineNumber) {
        all.add(new Sighting(time, thread, new Line(method, lineNumber)));
    }

    Samples during(Instant from, Instant until, LongPredicate threads) {
        List<Sighting> chosen = all.stream()
                .filter(each -> each.time.isAfter(from) && each.time.isBefore(until) && threads.test(each.thread))
                .sorted(Comparator.comparing(Sighting::time))
                .toList();
        List<Sample> lines = new ArrayList<>();
        chosen.stream()
                .collect(Collectors.groupingBy(Sighting::line, Collectors.counting()))
                .forEach((line, count) -> lines.add(new Sample(line.method, line.number, count)));
        long period = periodOf(chosen);
        long busyPeriods = chosen.stream()
                .map(each -> Duration.between(from, each.time).toNanos() / period)
                .distinct()
                .count();
        return new Samples(lines, busyPeriods * period);
    }

    /**
     * Any other recording in the JVM may shorten the sampler's period, and no event of ours says so. It is the usual
     * time between two sightings of a thread that goes on computing.
     */
    private static long periodOf(List<Sighting> inOrder) {
        Map<Long, Instant> latest = new HashMap<>();
        List<Long> gaps = new ArrayList<>();
        for (Sighting each : inOrder) {
            Instant before = latest.put(each.thread, each.time);
            if (before != null) {
                gaps.add(Duration.between(before, each.time).toNanos());
            }
        }
        long ours = ProfileFolder.SAMPLING.toNanos();
        long lowerQuartile =
                gaps.stream().sorted().skip(gaps.size() / 4).findFirst().orElse(ours);
        return Math.clamp(lowerQuartile, SHORTEST_PERIOD_NANOS, ours);
    }
}
