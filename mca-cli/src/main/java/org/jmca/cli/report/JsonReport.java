package org.jmca.cli.report;

import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.report.CallLine.Last;
import org.jmca.cli.report.PeProfile.Traffic;
import org.jspecify.annotations.Nullable;

/** The report for programs. */
final class JsonReport {
    private JsonReport() {}

    static String render(JobProfile job, List<CallLine> lines) {
        Map<String, Object> document = Map.of(
                "nPes", job.nPes(),
                "seconds", Units.seconds(job.until() - job.since()),
                "pes", job.pes().stream().map(pe -> pe(job, pe)).toList(),
                "sites", lines.stream().map(JsonReport::site).toList(),
                "notes", job.notes(),
                "remarks", Tables.remarks(lines));
        return ConfigValueFactory.fromMap(document)
                .render(ConfigRenderOptions.concise().setFormatted(true));
    }

    private static Map<String, Object> pe(JobProfile job, PeProfile pe) {
        return Map.of(
                "pe", pe.pe(),
                "host", pe.summary().host(),
                "computingSeconds", Units.seconds(pe.elapsed() - pe.waiting()),
                "waitingSeconds", Units.seconds(pe.waiting()),
                "waitingShare", pe.waitingShare(),
                "complete", pe.summary().last(),
                "computesMostAt", job.busiestLine(pe),
                "traffic",
                        pe.totals().traffic().stream()
                                .sorted(Comparator.comparingInt(Traffic::peer))
                                .map(JsonReport::traffic)
                                .toList());
    }

    private static Map<String, Object> traffic(Traffic traffic) {
        return Map.of(
                "peer", traffic.peer(),
                "operations", traffic.operations(),
                "sentBytes", traffic.sent(),
                "fetchedBytes", traffic.fetched());
    }

    private static Map<String, @Nullable Object> site(CallLine line) {
        Map<String, @Nullable Object> site = new HashMap<>(Map.of(
                "line", line.place.line(),
                "method", line.place.method(),
                "call", line.place.call(),
                "activity", line.activity,
                "calls", line.calls,
                "bytes", line.bytes,
                "waitedSeconds", Units.seconds(line.waited),
                "estimated", line.estimated,
                "unfinished", line.unfinished));
        site.put("lastPe", line.last().map(Last::pe).orElse(null));
        site.put("lastShare", line.last().map(Last::share).orElse(null));
        return site;
    }
}
