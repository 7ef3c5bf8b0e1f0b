package org.jmca.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one PE has recorded. Times are nanoseconds, and offsets count from the moment at which the job's PEs met.
 *
 * @param callersSamples those of the samples whose threads have made its calls
 */
record PeProfile(
        Summary summary, Totals totals, List<Slice> slices, List<Sample> samples, List<Sample> callersSamples) {
    /**
     * @param missingOption the JVM's option for want of which futures could not be followed, or empty
     * @param last false if the recording is a copy from the middle of the job
     * @param closed whether the PE had closed or called {@code exit}
     * @param ending why the job ended early, or empty
     */
    record Summary(
            long run,
            int pe,
            int nPes,
            String host,
            long jvm,
            Instant time,
            long since,
            long until,
            String missingOption,
            boolean last,
            boolean closed,
            String ending) {}

    /**
     * The events of one snapshot.
     *
     * @param reached for each of the PE's teams, at how many collectives it has arrived
     */
    record Totals(
            List<Site> sites,
            List<Arrival> arrivals,
            List<Stall> stalls,
            List<PeerWait> peerWaits,
            List<Interval> intervals,
            List<Traffic> traffic,
            Map<Long, Long> reached) {
        Totals() {
            this(
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new HashMap<>());
        }
    }

    /** A line of the program, and what it calls. */
    record Place(String line, String method, String call) {}

    record Site(
            int id,
            Place place,
            String activity,
            long calls,
            long bytes,
            long waited,
            boolean estimated,
            boolean unfinished) {}

    record Arrival(int site, long team, long sequence, int members, long inside) {}

    /** How long a site has waited for a collective without seeing its end. */
    record Stall(int site, long team, long sequence, long waited) {}

    record PeerWait(int site, int peer, long waited) {}

    record Interval(String activity, long offset, long length, long waited) {}

    record Traffic(int peer, long operations, long sent, long fetched) {}

    /** One call. */
    record Slice(
            String call,
            String line,
            String team,
            int peer,
            long bytes,
            long offset,
            long length,
            long thread,
            String threadName) {}

    /** How many samples found the PE at one line of the application's own code. */
    record Sample(String method, int lineNumber, long count) {}

    /** For a JVM that has other PEs' threads too. */
    PeProfile withCallersOnly() {
        return new PeProfile(summary, totals, slices, callersSamples, callersSamples);
    }

    int pe() {
        return summary.pe();
    }

    long elapsed() {
        return summary.until() - summary.since();
    }

    /** The time in which one of its threads waited and none computed. */
    long waiting() {
        return Math.min(
                elapsed(),
                totals.intervals().stream().mapToLong(Interval::waited).sum());
    }

    double waitingShare() {
        return (double) waiting() / Math.max(1, elapsed());
    }
}
