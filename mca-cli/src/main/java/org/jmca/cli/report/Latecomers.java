package org.jmca.cli.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.Site;
import org.jmca.cli.report.PeProfile.Stall;
import org.jmca.cli.report.PeProfile.Summary;
import org.jspecify.annotations.Nullable;

/**
 * Finds the last member of each sampled collective, and blames it on the collective's lines. A team's collectives on
 * one line count alike, so that a single slow one decides nothing. Teams count by how long they waited, and so do the
 * collectives that never ended.
 */
final class Latecomers {
    private record Collective(long team, long sequence, int members) {}

    /** One PE's part in a collective, which stands for so many {@code calls} of its line, if it waited on any. */
    private record Member(
            int pe, long inside, double calls, @Nullable CallLine line) {}

    /** The collectives that count alike. The same PEs waited for each, which for an async one need not be all. */
    private record Series(CallLine line, long team, Set<Integer> waiting) {}

    private record Verdict(int lastPe, double waited) {}

    private final JobProfile job;
    private final Map<Collective, List<Member>> collectives = new HashMap<>();

    Latecomers(JobProfile job) {
        this.job = job;
    }

    void add(int pe, Site site, List<Arrival> sample, CallLine line) {
        double calls = (double) site.calls() / sample.size();
        sample.forEach(arrival -> add(arrival, new Member(pe, arrival.inside(), calls, line)));
    }

    /** Adds a PE's async collectives, for which it need not have waited. */
    void addAsync(int pe, List<Arrival> sample) {
        sample.forEach(arrival -> add(arrival, new Member(pe, arrival.inside(), 0, null)));
    }

    /** Shares out a PE's time among the members that had not come to that collective. */
    void blameAbsentees(PeProfile waiting, Stall stall, CallLine line) {
        if (job.pes().size() < job.nPes()) {
            line.blame(CallLine.UNKNOWN_PE, stall.waited());
            return;
        }
        List<Summary> absent = job.pes().stream()
                .filter(pe -> pe.totals().reached().getOrDefault(stall.team(), Long.MAX_VALUE) <= stall.sequence())
                .map(PeProfile::summary)
                .toList();
        for (Summary member : absent) {
            // It may have come after its recording stops.
            long unknown =
                    member.last() ? 0 : Math.clamp(waiting.summary().until() - member.until(), 0, stall.waited());
            line.blame(member.pe(), (stall.waited() - unknown) / absent.size());
            line.blame(CallLine.UNKNOWN_PE, unknown / absent.size());
        }
    }

    void blame() {
        Map<Series, List<Verdict>> verdicts = new HashMap<>();
        collectives.forEach((collective, members) -> {
            Set<Integer> present = members.stream().map(Member::pe).collect(Collectors.toSet());
            if (collective.members() > 1 && present.size() == collective.members()) {
                Verdict verdict = shortestStay(members);
                Set<Integer> waiting = members.stream()
                        .filter(member -> member.line() != null)
                        .map(Member::pe)
                        .collect(Collectors.toSet());
                members.stream()
                        .flatMap(member -> Stream.ofNullable(member.line()))
                        .map(line -> new Series(line, collective.team(), waiting))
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
    }

    private static Verdict shortestStay(List<Member> members) {
        Member last =
                members.stream().min(Comparator.comparingLong(Member::inside)).orElseThrow();
        return new Verdict(last.pe(), waitedBeyond(last.inside(), members));
    }

    private static double waitedBeyond(long nanos, List<Member> members) {
        return members.stream()
                .mapToDouble(member -> (member.inside() - nanos) * member.calls())
                .sum();
    }
}
