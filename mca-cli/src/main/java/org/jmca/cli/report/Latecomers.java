package org.jmca.cli.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.Site;
import org.jspecify.annotations.Nullable;

/**
 * Finds the last member of each sampled collective, and blames it on the collective's lines. A team's collectives on one
 * line count alike, so that a single slow one decides nothing. Teams count by how long they waited, and so do the
 * collectives that never ended.
 */
final class Latecomers {
    private record Collective(long team, long sequence, int members) {}

    /** One PE's part in a collective, which stands for so many {@code calls} of its line, if it waited on any. */
    private record Member(
            int pe,
            long inside,
            double calls,
            boolean unfinished,
            @Nullable CallLine line) {}

    /** The collectives that count alike. The same PEs waited for each, which for an async one need not be all. */
    private record Series(CallLine line, long team, boolean stuck, Set<Integer> waiting) {}

    private record Verdict(int lastPe, double waited) {}

    private final JobProfile job;
    private final Map<Collective, List<Member>> collectives = new HashMap<>();
    private final Map<Long, Set<Integer>> seenInTeam = new HashMap<>();

    Latecomers(JobProfile job) {
        this.job = job;
    }

    void add(int pe, Site site, List<Arrival> sample, CallLine line) {
        double calls = (double) site.calls() / sample.size();
        sample.forEach(arrival -> add(arrival, new Member(pe, arrival.inside(), calls, site.unfinished(), line)));
    }

    /** Adds a PE's async collectives, for which it need not have waited. */
    void addAsync(int pe, List<Arrival> sample) {
        sample.forEach(arrival -> add(arrival, new Member(pe, arrival.inside(), 0, false, null)));
    }

    void blame() {
        Map<Series, List<Verdict>> verdicts = new HashMap<>();
        collectives.forEach((collective, members) -> {
            Set<Integer> present = members.stream().map(Member::pe).collect(Collectors.toSet());
            boolean whole = present.size() == collective.members();
            boolean stuck = !whole && members.stream().anyMatch(Member::unfinished);
            if (collective.members() > 1 && (whole || stuck)) {
                Verdict verdict = whole ? shortestStay(members) : absence(collective, members, present);
                Set<Integer> waiting = members.stream()
                        .filter(member -> member.line() != null)
                        .map(Member::pe)
                        .collect(Collectors.toSet());
                members.stream()
                        .flatMap(member -> Stream.ofNullable(member.line()))
                        .map(line -> new Series(line, collective.team(), stuck, waiting))
                        .distinct()
                        .forEach(series -> verdicts.computeIfAbsent(series, _ -> new ArrayList<>())
                                .add(verdict));
            }
        });
        verdicts.forEach((series, all) -> {
            double mean = all.stream().collect(Collectors.averagingDouble(Verdict::waited));
            all.forEach(verdict -> series.line().blame(verdict.lastPe(), Math.max(1, Math.round(mean))));
        });
    }

    private void add(Arrival arrival, Member member) {
        var collective = new Collective(arrival.team(), arrival.sequence(), arrival.members());
        collectives.computeIfAbsent(collective, _ -> new ArrayList<>()).add(member);
        seenInTeam.computeIfAbsent(arrival.team(), _ -> new TreeSet<>()).add(member.pe());
    }

    private static Verdict shortestStay(List<Member> members) {
        Member last =
                members.stream().min(Comparator.comparingLong(Member::inside)).orElseThrow();
        return new Verdict(last.pe(), waitedBeyond(last.inside(), members));
    }

    private Verdict absence(Collective collective, List<Member> members, Set<Integer> present) {
        int absent = knownMembers(collective)
                .filter(pe -> !present.contains(pe))
                .findFirst()
                .orElse(CallLine.UNKNOWN_PE);
        return new Verdict(absent, waitedBeyond(0, members));
    }

    /** None unless every recording reaches the job's end, since a member may have come after its own stops. */
    private IntStream knownMembers(Collective collective) {
        if (job.pes().size() < job.nPes()
                || !job.pes().stream().allMatch(pe -> pe.summary().last())) {
            return IntStream.empty();
        }
        return collective.members() == job.nPes()
                ? IntStream.range(0, job.nPes())
                : seenInTeam.getOrDefault(collective.team(), Set.of()).stream().mapToInt(Integer::intValue);
    }

    private static double waitedBeyond(long nanos, List<Member> members) {
        return members.stream()
                .mapToDouble(member -> (member.inside() - nanos) * member.calls())
                .sum();
    }
}
