package org.jmca.cli.report;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one PE has recorded. Times are nanoseconds, and offsets count from the moment at which the job's PEs met. */
record PeProfile(Summary summary, Totals totals, List<Slice> slices, List<Sample> samples) {
    /**
     * @param threads the most threads that were in calls at once
     * @param guessed whether its JVM hid who waits for the futures that depend on its async calls
     * @param last false if the recording is a copy from the middle of the job
     * @param closed whether the PE had closed or called {@code exit}
     * @param ending why the job ended early, or empty
     */
    record Summary(
            long run,
            int pe,
            int nPes,
            String host,
            long process,
            Instant time,
            long since,
            long until,
            int threads,
            boolean guessed,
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
                    new HashMap<>());
        }
    }

    /** A line of the program, and what it calls. */
    record Place(String line, String method, String call) {}

    /** If it is unfinished, {@code team} is the one for whose collective it waits, or else -1. */
    record Site(
            int id,
            Place place,
            String activity,
            long calls,
            long bytes,
            long waited,
            boolean estimated,
            boolean unfinished,
            long team) {}

    record Arrival(int site, long team, long sequence, int members, long inside) {}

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

    /** How many samples found a thread at one line of the application's own code. */
    record Sample(long thread, String method, int lineNumber, long count) {}

    int pe() {
        return summary.pe();
    }

    long elapsed() {
        return summary.until() - summary.since();
    }

    /** The time in calls, as an average over the threads that make them. */
    long waiting() {
        long sum = totals.sites().stream().mapToLong(Site::waited).sum();
        return Math.min(elapsed(), sum / summary.threads());
    }

    double waitingShare() {
        return (double) waiting() / Math.max(1, elapsed());
    }
}
