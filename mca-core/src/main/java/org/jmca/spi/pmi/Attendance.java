package org.jmca.spi.pmi;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * How far one PE has come in one team's collectives. A launcher that has this from all PEs can tell whom a collective is
 * waiting for, which no member knows by itself.
 *
 * @param team the team's id, which is the same on all members, and which no other team of theirs has
 * @param arrivals at how many of the team's exchanges this PE has arrived
 * @param waitingIn the call and the team, if this PE is still in the last of those, or else an empty text
 * @param members the team's PEs if it is waiting, or else none
 */
public record Attendance(long team, long arrivals, String waitingIn, List<Integer> members) {
    /** That of a PE which is in none of the team's collectives. */
    public static Attendance idle(long team, long arrivals) {
        return new Attendance(team, arrivals, "", List.of());
    }

    /**
     * Says in a line for each collective that some PE waits in which members have not arrived.
     *
     * @param answers what each PE has said. One that is left out may be anywhere.
     * @param names makes a text such as "PEs 0-3" of ascending numbers
     */
    public static List<String> absences(Map<Integer, List<Attendance>> answers, Function<List<Integer>, String> names) {
        Map<Integer, Map<Long, Long>> arrivalsByPe = new HashMap<>();
        answers.forEach((pe, teams) -> {
            Map<Long, Long> counts = new HashMap<>();
            teams.forEach(team -> counts.merge(team.team, team.arrivals, Math::max));
            arrivalsByPe.put(pe, counts);
        });
        Set<List<Object>> seen = new HashSet<>();
        List<String> lines = new ArrayList<>();
        for (List<Attendance> teams : new TreeMap<>(answers).values()) {
            for (Attendance team : teams) {
                if (!team.waitingIn.isEmpty() && seen.add(List.of(team.team, team.arrivals, team.members))) {
                    team.addAbsences(arrivalsByPe, names, lines);
                }
            }
        }
        return lines;
    }

    private void addAbsences(
            Map<Integer, Map<Long, Long>> arrivalsByPe, Function<List<Integer>, String> names, List<String> lines) {
        List<Integer> absent = new ArrayList<>();
        List<Integer> silent = new ArrayList<>();
        for (int pe : members.stream().sorted().toList()) {
            Map<Long, Long> counts = arrivalsByPe.get(pe);
            if (counts == null) {
                silent.add(pe);
            } else if (counts.getOrDefault(team, 0L) < arrivals) {
                absent.add(pe);
            }
        }
        if (!absent.isEmpty()) {
            lines.add(names.apply(absent) + (absent.size() == 1 ? " has" : " have") + " not arrived at " + waitingIn);
        }
        if (!silent.isEmpty()) {
            lines.add(names.apply(silent) + " did not answer, and may not have arrived at " + waitingIn);
        }
    }
}
