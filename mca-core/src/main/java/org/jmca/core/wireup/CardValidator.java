package org.jmca.core.wireup;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** PE 0's check of all the cards: each distinct problem and warning once, and every setting on which PEs differ. */
final class CardValidator {
    private final Map<String, List<Integer>> problems = new LinkedHashMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Map<String, Map<String, Integer>> firstPeByValue = new TreeMap<>();
    private int cards;

    void add(int pe, Wireup.Claims claims) {
        cards++;
        warnings.addAll(claims.warnings());
        for (String problem : new LinkedHashSet<>(claims.problems())) {
            problems.computeIfAbsent(problem, _ -> new ArrayList<>()).add(pe);
        }
        for (Map.Entry<String, String> setting : claims.agreement().entrySet()) {
            firstPeByValue
                    .computeIfAbsent(setting.getKey(), _ -> new LinkedHashMap<>())
                    .putIfAbsent(setting.getValue(), pe);
        }
    }

    Set<String> warnings() {
        return warnings;
    }

    /** What stops the job. Differences count only where there is no problem that could have caused them. */
    List<String> errors() {
        List<String> errors = new ArrayList<>();
        for (Map.Entry<String, List<Integer>> problem : problems.entrySet()) {
            List<Integer> pes = problem.getValue();
            String others = pes.size() > 1 ? " and " + (pes.size() - 1) + " more" : "";
            errors.add((pes.size() == cards ? "" : "on PE " + pes.getFirst() + others + ": ") + problem.getKey());
        }
        for (Map.Entry<String, Map<String, Integer>> setting : firstPeByValue.entrySet()) {
            if (problems.isEmpty() && setting.getValue().size() > 1) {
                errors.add(difference(setting.getKey(), setting.getValue()));
            }
        }
        return errors;
    }

    private static String difference(String name, Map<String, Integer> firstPes) {
        List<String> values = new ArrayList<>();
        firstPes.forEach((value, pe) -> values.add("PE " + pe + " has '" + value + "'"));
        return "all PEs must agree on " + name + ", but " + String.join(" and ", values.subList(0, 2))
                + "; give them the same settings and plugins";
    }
}
