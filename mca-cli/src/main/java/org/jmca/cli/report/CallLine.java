package org.jmca.cli.report;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.PeerWait;
import org.jmca.cli.report.PeProfile.Place;
import org.jmca.cli.report.PeProfile.Site;
import org.jmca.cli.report.PeProfile.Stall;

/** One line of the program, summed over all PEs. */
final class CallLine {
    static final int UNKNOWN_PE = -1;

    private static final int NO_SITE = 0;

    final Place place;
    final String activity;
    long calls;
    long bytes;
    long waited;
    long unfinished;
    boolean estimated;

    /** For each PE, the waiting that is put down to it. */
    private final Map<Integer, Long> blame = new TreeMap<>();

    /** The PE that was waited for most, and its share from 0 to 1. */
    record Last(int pe, double share) {}

    private CallLine(Site site) {
        this.place = site.place();
        this.activity = site.activity();
    }

    /** All lines, those with the longest waits first. */
    static List<CallLine> of(JobProfile job) {
        Map<Place, CallLine> lines = new LinkedHashMap<>();
        Latecomers latecomers = new Latecomers(job);
        job.pes().forEach(pe -> add(pe, lines, latecomers));
        latecomers.blame();
        return lines.values().stream()
                .sorted(Comparator.comparingLong(line -> -line.waited))
                .toList();
    }

    void blame(int pe, long nanos) {
        blame.merge(pe, nanos, Long::sum);
    }

    Optional<Last> last() {
        double sum = blame.values().stream().mapToLong(Long::longValue).sum();
        return blame.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .filter(most -> most.getKey() != UNKNOWN_PE && most.getValue() > 0)
                .map(most -> new Last(most.getKey(), most.getValue() / sum));
    }

    private static void add(PeProfile pe, Map<Place, CallLine> lines, Latecomers latecomers) {
        Map<Integer, List<Arrival>> arrivals =
                pe.totals().arrivals().stream().collect(Collectors.groupingBy(Arrival::site));
        Map<Integer, List<PeerWait>> waits =
                pe.totals().peerWaits().stream().collect(Collectors.groupingBy(PeerWait::site));
        Map<Integer, List<Stall>> stalls = pe.totals().stalls().stream().collect(Collectors.groupingBy(Stall::site));
        latecomers.addAsync(pe.pe(), arrivals.getOrDefault(NO_SITE, List.of()));
        for (Site site : pe.totals().sites()) {
            CallLine line = lines.computeIfAbsent(site.place(), _ -> new CallLine(site));
            line.add(site);
            for (PeerWait wait : waits.getOrDefault(site.id(), List.of())) {
                line.blame(wait.peer(), wait.waited());
            }
            stalls.getOrDefault(site.id(), List.of()).forEach(stall -> latecomers.blameAbsentees(pe, stall, line));
            latecomers.add(pe.pe(), site, arrivals.getOrDefault(site.id(), List.of()), line);
        }
    }

    private void add(Site site) {
        calls += site.calls();
        bytes += site.bytes();
        waited += site.waited();
        unfinished += site.unfinished() ? site.calls() : 0;
        estimated |= site.estimated();
    }
}
