package org.jmca.component.config;

import java.util.Collection;
import java.util.Comparator;

/** The spelling of names. */
public final class Names {
    private static final int MAX_COMPARED = 100;

    private Names() {}

    /** Whether it is lower-case letters and digits, as the names of frameworks and components are. */
    public static boolean isWord(String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if ((c < 'a' || c > 'z') && (c < '0' || c > '9')) {
                return false;
            }
        }
        return !name.isEmpty();
    }

    /** The first of the candidates that takes the fewest edits. */
    static String nearest(String name, Collection<String> candidates) {
        String start = name.substring(0, Math.min(name.length(), MAX_COMPARED));
        return candidates.stream()
                .min(Comparator.comparingInt(candidate -> edits(start, candidate)))
                .orElse("");
    }

    /** Counts insertions, deletions, replacements and swaps of neighbours. */
    private static int edits(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
