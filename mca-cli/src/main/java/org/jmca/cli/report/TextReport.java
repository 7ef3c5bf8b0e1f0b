package org.jmca.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jmca.cli.report.Tables.Table;

/** The report for a terminal. */
final class TextReport {
    private static final int TOP_LINES = 12;

    private TextReport() {}

    static String render(JobProfile job, List<CallLine> lines, List<String> ending) {
        List<CallLine> top = lines.subList(0, Math.min(TOP_LINES, lines.size()));
        List<String> text = new ArrayList<>(List.of(job.title(), ""));
        text.addAll(aligned(Tables.pes(job)));
        text.add("");
        text.addAll(aligned(Tables.lines(top)));
        if (lines.size() > top.size()) {
            text.add("and " + (lines.size() - top.size()) + " more, which the page and --json have");
        }
        text.add("");
        text.addAll(job.notes());
        text.addAll(Tables.remarks(top));
        text.addAll(ending);
        // A name must not move the terminal's cursor.
        return text.stream().map(line -> line.replaceAll("\\p{Cc}", "?")).collect(Collectors.joining("\n"));
    }

    private static List<String> aligned(Table table) {
        List<List<String>> rows = new ArrayList<>(table.rows());
        rows.addFirst(table.headings());
        int[] widths = new int[table.headings().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        List<String> text = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                line.append(table.numbers().contains(column) ? padding + cell : cell + padding)
                        .append("  ");
            }
            text.add(line.toString().stripTrailing());
        }
        return text;
    }
}
