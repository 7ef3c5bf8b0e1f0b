package org.jmca.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The tables and remarks that the text and the page share. */
final class Tables {
    /** The columns whose indices are in {@code numbers} are set flush right. */
    record Table(List<String> headings, Set<Integer> numbers, List<List<String>> rows) {}

    private Tables() {}

    static Table pes(JobProfile job) {
        List<List<String>> rows = new ArrayList<>();
        for (PeProfile pe : job.pes()) {
            long waiting = Math.round(100 * pe.waitingShare());
            rows.add(List.of(
                    "PE " + pe.pe(),
                    pe.summary().host(),
                    (100 - waiting) + "%",
                    waiting + "%",
                    Units.time(pe.waiting()),
                    job.busiestLine(pe)));
        }
        return new Table(
                List.of("PE", "Host", "Computing", "Waiting", "Waited", "Computes most at"), Set.of(2, 3, 4), rows);
    }

    static Table lines(List<CallLine> lines) {
        List<List<String>> rows = new ArrayList<>();
        for (CallLine line : lines) {
            String about = line.estimated ? "~" : "";
            rows.add(List.of(
                    line.place.line(),
                    line.place.call() + (line.unfinished > 0 ? " (" + line.unfinished + " unfinished)" : ""),
                    about + line.calls,
                    (line.bytes == 0 ? "" : about) + Units.bytes(line.bytes),
                    about + Units.time(line.waited),
                    line.last()
                            .map(last -> "PE " + last.pe() + " (" + Units.percent(last.share()) + ")")
                            .orElse("-")));
        }
        return new Table(List.of("Line", "Call", "Calls", "Bytes", "Waited", "Most often last"), Set.of(2, 3, 4), rows);
    }

    /** How to read the figures. */
    static List<String> remarks(List<CallLine> shown) {
        List<String> remarks = new ArrayList<>();
        remarks.add("A PE waits while a thread waits for JMCA and none computes. A line sums all threads of all PEs.");
        remarks.add("Single accesses to mapped memory are not counted: they are part of computing.");
        if (shown.stream().anyMatch(line -> line.estimated)) {
            remarks.add("~ marks estimates: of very many short calls, whose exact total a sample has shared out, or"
                    + " of waits for futures or queues that came too fast to be timed one by one.");
        }
        return remarks;
    }
}
