package org.jmca.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jmca.cli.report.PeProfile.Interval;
import org.jmca.cli.report.PeProfile.Traffic;
import org.jmca.cli.report.Tables.Table;
import org.jmca.core.profile.Activity;

/** The page. Names reach it only as escaped text: its script gets numbers, from which it draws the two charts. */
final class HtmlReport {
    static final String START = "<!DOCTYPE html>\n<!-- Written by mca report. -->";

    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private HtmlReport() {}

    static void write(JobProfile job, List<CallLine> lines, Writer out) throws IOException {
        Map<String, String> parts = Map.of(
                "title", escape(job.title()),
                "notes", paragraphs(job.notes()),
                "lines", table(Tables.lines(lines)),
                "pes", table(Tables.pes(job)),
                "remarks", paragraphs(Tables.remarks(lines)),
                "data", data(job),
                "script", resource("report.js"));
        out.write(START + "\n");
        out.write(SLOT.matcher(resource("report.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(Objects.requireNonNull(parts.get(slot.group(1))))));
    }

    private static String table(Table table) {
        StringBuilder html = new StringBuilder("<table>\n<thead>");
        row(html, "th", table, table.headings());
        html.append("</thead>\n<tbody>\n");
        table.rows().forEach(cells -> row(html, "td", table, cells));
        return html.append("</tbody>\n</table>").toString();
    }

    private static void row(StringBuilder html, String tag, Table table, List<String> cells) {
        html.append("<tr>");
        for (int column = 0; column < cells.size(); column++) {
            String style = table.numbers().contains(column) ? " class=\"number\"" : "";
            html.append("<" + tag + style + ">" + escape(cells.get(column)) + "</" + tag + ">");
        }
        html.append("</tr>\n");
    }

    private static String paragraphs(List<String> texts) {
        return texts.stream().map(text -> "<p>" + escape(text) + "</p>").collect(joining("\n"));
    }

    private static String data(JobProfile job) {
        String activities = Arrays.stream(Activity.values())
                .map(activity -> "\"" + activity.label() + "\"")
                .collect(joining(",", "[", "]"));
        return "{\"nPes\":" + job.nPes() + ",\"since\":" + job.since() + ",\"until\":" + job.until()
                + ",\"activities\":" + activities + ",\"pes\":"
                + job.pes().stream().map(HtmlReport::data).collect(joining(",\n", "[", "]")) + "}";
    }

    /** An interval is three numbers: its index, its activity, and the thousandths of it that were spent waiting. */
    private static String data(PeProfile pe) {
        List<String> labels =
                Arrays.stream(Activity.values()).map(Activity::label).toList();
        long length = pe.totals().intervals().stream()
                .mapToLong(Interval::length)
                .filter(nanos -> nanos > 0)
                .findAny()
                .orElse(Math.max(1, pe.summary().until()));
        String intervals = pe.totals().intervals().stream()
                .map(interval -> interval.offset() / length + "," + labels.indexOf(interval.activity()) + ","
                        + Math.round(1000.0 * interval.waited() / length))
                .collect(joining(",", "[", "]"));
        Map<Integer, Traffic> byPeer = new TreeMap<>();
        pe.totals().traffic().forEach(traffic -> byPeer.put(traffic.peer(), traffic));
        String traffic = byPeer.values().stream()
                .map(peer -> peer.peer() + "," + peer.sent() + "," + peer.fetched())
                .collect(joining(",", "[", "]"));
        return "{\"pe\":" + pe.pe() + ",\"since\":" + pe.summary().since() + ",\"until\":"
                + pe.summary().until()
                + ",\"waiting\":" + pe.waitingShare() + ",\"length\":" + length + ",\"intervals\":" + intervals
                + ",\"traffic\":" + traffic + "}";
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(HtmlReport.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
