package org.jmca.cli.report;

import static com.typesafe.config.ConfigUtil.quoteString;

import java.io.IOException;
import java.io.Writer;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import org.jmca.cli.report.PeProfile.Interval;
import org.jmca.cli.report.PeProfile.Site;
import org.jmca.cli.report.PeProfile.Slice;

/** A job in the Trace Event Format, which Perfetto reads: a process for each PE, with its calls and its waiting. */
final class TraceFile {
    static final String START = "{\"otherData\":{\"writer\":\"mca report\"},";

    /** Threads' ids are unique within a PE, and Perfetto wants them so within a trace. */
    private int lastTrack;

    private final Writer out;
    private String separator = "\n";

    private TraceFile(Writer out, int nPes) {
        this.out = out;
        this.lastTrack = nPes;
    }

    static void write(JobProfile job, Writer out) throws IOException {
        TraceFile trace = new TraceFile(out, job.nPes());
        out.write(START + "\"displayTimeUnit\":\"ms\",\"traceEvents\":[");
        for (PeProfile pe : job.pes()) {
            String name = "PE " + pe.pe() + " on " + pe.summary().host();
            trace.event(pe, "M", "process_name", "\"args\":{\"name\":" + quoteString(name) + "}");
            trace.event(pe, "M", "process_sort_index", "\"args\":{\"sort_index\":" + pe.pe() + "}");
            trace.waiting(pe);
            trace.calls(pe);
            trace.unfinishedCalls(pe);
        }
        out.write("\n]}\n");
    }

    private void waiting(PeProfile pe) throws IOException {
        TreeMap<Long, Long> percentFrom = new TreeMap<>();
        for (Interval interval : pe.totals().intervals()) {
            long whole = Math.max(1, interval.length());
            percentFrom.merge(interval.offset(), Math.round(100.0 * interval.waited() / whole), Long::sum);
            percentFrom.putIfAbsent(interval.offset() + interval.length(), 0L);
        }
        percentFrom.putIfAbsent(0L, 0L);
        long before = -1;
        for (var step : percentFrom.entrySet()) {
            long percent = Math.min(100, step.getValue());
            if (percent != before) {
                event(pe, "C", "waiting", "\"ts\":" + micros(step.getKey()) + ",\"args\":{\"%\":" + percent + "}");
            }
            before = percent;
        }
    }

    private void calls(PeProfile pe) throws IOException {
        Set<Long> threads = new HashSet<>();
        Comparator<Slice> order = Comparator.comparingLong(Slice::thread).thenComparingLong(Slice::offset);
        for (Slice slice : pe.slices().stream().sorted(order).toList()) {
            if (threads.add(slice.thread())) {
                newTrack(pe, slice.threadName());
            }
            String arguments = "\"line\":" + quoteString(slice.line()) + ",\"bytes\":" + slice.bytes()
                    + (slice.team().isEmpty() ? "" : ",\"team\":" + quoteString(slice.team()))
                    + (slice.peer() < 0 ? "" : ",\"peer\":" + slice.peer());
            slice(pe, slice.call(), slice.offset(), slice.length(), arguments);
        }
    }

    private void unfinishedCalls(PeProfile pe) throws IOException {
        for (Site site : pe.totals().sites()) {
            if (site.unfinished()) {
                newTrack(pe, "unfinished");
                String arguments = "\"line\":" + quoteString(site.place().line());
                slice(pe, site.place().call(), pe.summary().until() - site.waited(), site.waited(), arguments);
            }
        }
    }

    private void newTrack(PeProfile pe, String name) throws IOException {
        event(pe, "M", "thread_name", "\"tid\":" + ++lastTrack + ",\"args\":{\"name\":" + quoteString(name) + "}");
    }

    private void slice(PeProfile pe, String name, long offset, long length, String arguments) throws IOException {
        String times = ",\"ts\":" + micros(offset) + ",\"dur\":" + micros(length);
        event(pe, "X", name, "\"tid\":" + lastTrack + times + ",\"args\":{" + arguments + "}");
    }

    /** Process 0 is the kernel's to Perfetto, so PEs count from 1. */
    private void event(PeProfile pe, String phase, String name, String rest) throws IOException {
        out.write(separator + "{\"ph\":\"" + phase + "\",\"pid\":" + (pe.pe() + 1) + ",\"name\":" + quoteString(name)
                + "," + rest + "}");
        separator = ",\n";
    }

    private static double micros(long nanos) {
        return nanos / 1e3;
    }
}
