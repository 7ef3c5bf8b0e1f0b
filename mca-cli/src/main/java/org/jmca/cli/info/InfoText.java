package org.jmca.cli.info;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jmca.component.select.ComponentReport;
import org.jmca.component.select.ComponentReport.Status;
import org.jmca.component.select.FrameworkReport;
import org.jmca.component.select.ParameterReport;

/** Writes a report for people: a table of components, the plugins that were rejected, then parameters. */
public final class InfoText {
    private static final int WIDTH = 100;
    private static final String INDENT = "    ";

    private final PrintWriter out;
    private boolean started;

    private InfoText(PrintWriter out) {
        this.out = out;
    }

    public static void print(List<FrameworkReport> frameworks, PrintWriter out) {
        List<Row> rows = new ArrayList<>();
        List<ComponentReport> rejected = new ArrayList<>();
        List<ParameterReport> parameters = new ArrayList<>();
        for (FrameworkReport framework : frameworks) {
            parameters.addAll(framework.parameters());
            for (ComponentReport component : framework.components()) {
                parameters.addAll(component.parameters());
                if (component.status() == Status.REJECTED) {
                    rejected.add(component);
                } else {
                    rows.add(new Row(framework.name() + "/" + component.name(), component));
                }
            }
        }
        InfoText text = new InfoText(out);
        text.table(rows);
        rejected.forEach(text::rejected);
        parameters.forEach(text::parameter);
    }

    private record Row(String name, ComponentReport component) {}

    private void table(List<Row> rows) {
        if (rows.isEmpty()) {
            return;
        }
        int width = rows.stream().mapToInt(row -> row.name().length()).reduce("COMPONENT".length(), Math::max);
        String format = "%-" + width + "s  %8s  %-10s  %s";
        paragraph(format.formatted("COMPONENT", "PRIORITY", "STATUS", "FROM"));
        for (Row row : rows) {
            ComponentReport component = row.component();
            String priority = component.status() == Status.SHADOWED ? "-" : Integer.toString(component.priority());
            out.println(format.formatted(row.name(), priority, word(component.status()), component.origin()));
            indented(component.reason());
        }
    }

    public static String word(Status status) {
        return status.name().toLowerCase(Locale.ROOT);
    }

    private void rejected(ComponentReport plugin) {
        paragraph("rejected: " + plugin.origin());
        indented(plugin.reason());
    }

    private void parameter(ParameterReport parameter) {
        String origin = View.isSet(parameter)
                ? "from " + parameter.origin() + "; default " + shown(parameter.defaultValue())
                : "default";
        paragraph(parameter.name() + " = " + shown(parameter.value()) + "  (" + origin + ")");
        indented(parameter.help());
        indented("[" + parameter.type() + (parameter.range().isEmpty() ? "" : ": " + parameter.range()) + "; level "
                + parameter.level() + (parameter.jobWide() ? "; the same on all PEs]" : "]"));
    }

    private static String shown(String value) {
        return value.isEmpty() ? "\"\"" : value;
    }

    private void paragraph(String firstLine) {
        if (started) {
            out.println();
        }
        started = true;
        out.println(firstLine);
    }

    private void indented(String text) {
        if (text.isBlank()) {
            return;
        }
        StringBuilder line = new StringBuilder();
        for (String word : text.strip().split("\\s+", -1)) {
            if (!line.isEmpty() && INDENT.length() + line.length() + word.length() >= WIDTH) {
                out.println(INDENT + line);
                line.setLength(0);
            }
            line.append(line.isEmpty() ? "" : " ").append(word);
        }
        out.println(INDENT + line);
    }
}
