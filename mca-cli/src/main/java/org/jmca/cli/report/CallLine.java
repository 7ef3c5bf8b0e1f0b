package org.jmca.cli.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.PeerWait;
import org.jmca.cli.report.PeProfile.Place;
import org.jmca.cli.report.PeProfile.Site;

/** One line of the program, summed over all PEs. */
final class CallLine {
    final Place place;
    final String activity;
    long calls;
    long bytes;
    long waited;
    long unfinished;
    boolean estimated;

    /** For each PE, how many collectives it reached last, or else how long messages waited for it. */
    private final Map<Integer, Long> blame = new TreeMap<>();

    /** The PE that was waited for most, and its share from 0 to 1. */
    record Last(int pe, double share) {}

    private record Collective(long team, long sequence, int members) {}

    private record Member(int pe, long inside, boolean unfinished, CallLine line) {}

    private CallLine(Site site) {
        this.place = site.place();
        this.activity = site.activity();
    }

    /** All lines, those with the longest waits first. */
    static List<CallLine> of(JobProfile job) {
        Map<Place, CallLine> lines = new LinkedHashMap<>();
        Map<Collective, List<Member>> collectives = new HashMap<>();
        job.pes().forEach(pe -> add(pe, lines, collectives));
        collectives.forEach((collective, members) -> lastOf(job, collective, members)
                .ifPresent(pe -> members.stream()
                        .map(Member::line)
                        .distinct()
                        .forEach(line -> line.blame.merge(pe, 1L, Long::sum))));
        return lines.values().stream()
                .sorted(Comparator.comparingLong(line -> -line.waited))
                .toList();
    }

    Optional<Last> last() {
        double sum = blame.values().stream().mapToLong(Long::longValue).sum();
        return blame.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> new Last(most.getKey(), most.getValue() / Math.max(1, sum)));
    }

    private static void add(PeProfile pe, Map<Place, CallLine> lines, Map<Collective, List<Member>> collectives) {
        Map<Integer, List<Arrival>> arrivals =
                pe.totals().arrivals().stream().collect(Collectors.groupingBy(Arrival::site));
        Map<Integer, List<PeerWait>> waits =
                pe.totals().peerWaits().stream().collect(Collectors.groupingBy(PeerWait::site));
        for (Site site : pe.totals().sites()) {
            CallLine line = lines.computeIfAbsent(site.place(), _ -> new CallLine(site));
            line.add(site);
            for (PeerWait wait : waits.getOrDefault(site.id(), List.of())) {
                line.blame.merge(wait.peer(), wait.waited(), Long::sum);
            }
            for (Arrival arrival : arrivals.getOrDefault(site.id(), List.of())) {
                collectives
                        .computeIfAbsent(
                                new Collective(arrival.team(), arrival.sequence(), arrival.members()),
                                _ -> new ArrayList<>())
                        .add(new Member(pe.pe(), arrival.inside(), site.unfinished(), line));
            }
        }
    }

    private void add(Site site) {
        calls += site.calls();
        bytes += site.bytes();
        waited += site.waited();
        unfinished += site.unfinished() ? site.calls() : 0;
        estimated |= site.estimated();
    }

    /** The member that spent the least time inside, or in a collective that never ended, one that never came. */
    private static Optional<Integer> lastOf(JobProfile job, Collective collective, List<Member> members) {
        Set<Integer> present = members.stream().map(Member::pe).collect(Collectors.toSet());
        if (collective.members() == 1) {
            return Optional.empty();
        }
        if (present.size() == collective.members()) {
            return members.stream()
                    .min(Comparator.comparingLong(Member::inside))
                    .map(Member::pe);
        }
        boolean isStuck = members.stream().anyMatch(Member::unfinished)
                && collective.members() == job.nPes()
                && job.pes().size() == job.nPes()
                && job.pes().stream().allMatch(pe -> pe.summary().last());
        return IntStream.range(0, isStuck ? job.nPes() : 0)
                .filter(pe -> !present.contains(pe))
                .boxed()
                .findFirst();
    }
}
