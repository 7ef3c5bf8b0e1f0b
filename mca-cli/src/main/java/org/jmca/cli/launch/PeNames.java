package org.jmca.cli.launch;

import java.util.List;

/** Names many PEs in few words. */
public final class PeNames {
    private PeNames() {}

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
