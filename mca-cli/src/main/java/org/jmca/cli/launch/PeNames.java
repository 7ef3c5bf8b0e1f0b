package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Names many PEs in few words. */
public final class PeNames {
    private PeNames() {}

    /** The PEs that have each value, given the values in the order of the PEs. */
    public static Map<String, List<Integer>> group(List<String> values) {
        Map<String, List<Integer>> groups = new LinkedHashMap<>();
        for (int pe = 0; pe < values.size(); pe++) {
            groups.computeIfAbsent(values.get(pe), _ -> new ArrayList<>()).add(pe);
        }
        return groups;
    }

    /** For instance "PE 2" or "PEs 0-3, 5". */
    public static String of(List<Integer> pes) {
        StringBuilder text = new StringBuilder(pes.size() == 1 ? "PE " : "PEs ");
        for (int first = 0, last; first < pes.size(); first = last + 1) {
            last = first;
            while (last + 1 < pes.size() && pes.get(last + 1) == pes.get(last) + 1) {
                last++;
            }
            text.append(first == 0 ? "" : ", ").append(pes.get(first));
            text.append(last == first ? "" : "-" + pes.get(last));
        }
        return text.toString();
    }
}
