package org.jmca.cli.report;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jmca.cli.report.PeProfile.Arrival;
import org.jmca.cli.report.PeProfile.Interval;
import org.jmca.cli.report.PeProfile.PeerWait;
import org.jmca.cli.report.PeProfile.Site;
import org.jmca.cli.report.PeProfile.Slice;
import org.jmca.cli.report.PeProfile.Stall;
import org.jmca.cli.report.PeProfile.Summary;
import org.jmca.cli.report.PeProfile.Totals;
import org.jmca.cli.report.PeProfile.Traffic;
import org.jmca.core.profile.Place;
import org.jmca.core.profile.ProfileFolder;
import org.jspecify.annotations.Nullable;

/** Reads one file, which may hold several PEs. Of each it keeps the newest totals and the longest calls. */
final class RecordingReader {
    /** For a whole job. A trace with these takes about 15 MB. */
    private static final int MOST_SLICES = 100_000;

    private static final String PREFIX = "org.jmca.";

    private final Map<Owner, Events> owners = new HashMap<>();
    private final Sightings sightings = new Sightings();
    private final Place.Finder places = new Place.Finder();

    private record Owner(long run, int pe) {}

    private static final class Events {
        final Map<Long, Totals> snapshots = new HashMap<>();
        final PriorityQueue<Slice> slices = new PriorityQueue<>(Comparator.comparingLong(Slice::length));

        @Nullable
        Summary newest;
    }

    /** If this throws, {@link #profiles} has what came before the damage. */
    void read(Path file) throws IOException {
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                add(events.readEvent());
            }
        } catch (RuntimeException | InternalError | OutOfMemoryError damaged) {
            // The JDK's parser trusts the sizes and offsets that it reads.
            throw new IOException(damaged.toString(), damaged);
        }
    }

    List<PeProfile> profiles() {
        List<PeProfile> profiles = new ArrayList<>();
        for (Events events : owners.values()) {
            Summary summary = events.newest;
            if (summary != null) {
                while (events.slices.size() > MOST_SLICES / summary.nPes()) {
                    events.slices.remove();
                }
                Totals totals = events.snapshots.getOrDefault(summary.until(), new Totals());
                Instant from = summary.time().minusNanos(summary.until() - summary.since());
                Set<Long> callers = events.slices.stream().map(Slice::thread).collect(Collectors.toSet());
                profiles.add(new PeProfile(
                        summary,
                        totals,
                        List.copyOf(events.slices),
                        sightings.during(from, summary.time(), _ -> true),
                        sightings.during(from, summary.time(), callers::contains)));
            }
        }
        return profiles;
    }

    private void add(RecordedEvent event) {
        String type = event.getEventType().getName();
        if (type.equals(ProfileFolder.SAMPLE_EVENT)) {
            addSample(event);
        } else if (type.startsWith(PREFIX) && event.hasField("run")) {
            Events events =
                    owners.computeIfAbsent(new Owner(event.getLong("run"), event.getInt("pe")), _ -> new Events());
            if (type.equals(PREFIX + "Summary")) {
                addSummary(events, summaryOf(event));
            } else if (event.hasField("until")) {
                Totals totals = events.snapshots.computeIfAbsent(nanos(event, "until"), _ -> new Totals());
                addTotal(totals, type.substring(PREFIX.length()), event);
            } else {
                events.slices.add(sliceOf(event));
                if (events.slices.size() > MOST_SLICES) {
                    events.slices.remove();
                }
            }
        }
    }

    private static void addSummary(Events events, Summary summary) {
        if (summary.pe() < 0 || summary.pe() >= summary.nPes()) {
            throw new IllegalArgumentException("it names PE " + summary.pe() + " of " + summary.nPes());
        }
        if (events.newest == null || summary.until() > events.newest.until()) {
            events.newest = summary;
            events.snapshots.keySet().removeIf(until -> until < summary.until());
        }
    }

    private static void addTotal(Totals totals, String type, RecordedEvent e) {
        switch (type) {
            case "Site" -> totals.sites().add(siteOf(e));
            case "Arrival" ->
                totals.arrivals()
                        .add(new Arrival(
                                e.getInt("site"),
                                e.getLong("team"),
                                e.getLong("sequence"),
                                e.getInt("members"),
                                nanos(e, "inside")));
            case "Stall" ->
                totals.stalls()
                        .add(new Stall(e.getInt("site"), e.getLong("team"), e.getLong("sequence"), nanos(e, "waited")));
            case "Membership" -> totals.reached().put(e.getLong("team"), e.getLong("reached"));
            case "PeerWait" ->
                totals.peerWaits().add(new PeerWait(e.getInt("site"), e.getInt("peer"), nanos(e, "waited")));
            case "Interval" ->
                totals.intervals()
                        .add(new Interval(
                                text(e, "activity"), nanos(e, "offset"), nanos(e, "length"), nanos(e, "waited")));
            case "Traffic" ->
                totals.traffic()
                        .add(new Traffic(
                                e.getInt("peer"), e.getLong("operations"), e.getLong("sent"), e.getLong("fetched")));
            default -> {}
        }
    }

    private static Summary summaryOf(RecordedEvent e) {
        return new Summary(
                e.getLong("run"),
                e.getInt("pe"),
                e.getInt("pes"),
                text(e, "host"),
                e.getLong("jvm"),
                e.getStartTime(),
                nanos(e, "since"),
                nanos(e, "until"),
                text(e, "missingOption"),
                e.getBoolean("last"),
                e.getBoolean("closed"),
                text(e, "ending"));
    }

    private static Site siteOf(RecordedEvent e) {
        return new Site(
                e.getInt("site"),
                new PeProfile.Place(text(e, "line"), text(e, "method"), text(e, "call")),
                text(e, "activity"),
                e.getLong("calls"),
                e.getLong("bytes"),
                nanos(e, "waited"),
                e.getBoolean("estimated"),
                e.getBoolean("unfinished"));
    }

    private static Slice sliceOf(RecordedEvent e) {
        if (e.hasField("waiter")) {
            return sliceOf(e, nanos(e, "length"), e.getLong("waiterId"), text(e, "waiter"));
        }
        RecordedThread thread = e.getThread();
        long length = e.getDuration().toNanos();
        return thread == null
                ? sliceOf(e, length, 0, "")
                : sliceOf(e, length, thread.getJavaThreadId(), String.valueOf(thread.getJavaName()));
    }

    private static Slice sliceOf(RecordedEvent e, long length, long thread, String threadName) {
        return new Slice(
                text(e, "call"),
                text(e, "line"),
                text(e, "team"),
                e.getInt("peer"),
                e.getLong("bytes"),
                nanos(e, "offset"),
                length,
                thread,
                threadName.isEmpty() ? "thread " + thread : threadName);
    }

    private void addSample(RecordedEvent event) {
        RecordedStackTrace stack = event.getStackTrace();
        RecordedThread thread = event.getThread("sampledThread");
        if (stack == null || thread == null) {
            return;
        }
        Place place = places.find(
                stack.getFrames().stream().map(RecordingReader::elementOf).iterator());
        int colon = place.line().lastIndexOf(':');
        if (place.call().isEmpty() && colon >= 0) {
            int number = Integer.parseInt(place.line().substring(colon + 1));
            sightings.add(event.getStartTime(), thread.getJavaThreadId(), place.method(), number);
        }
    }

    private static StackTraceElement elementOf(RecordedFrame frame) {
        return new StackTraceElement(
                frame.getMethod().getType().getName(), frame.getMethod().getName(), null, frame.getLineNumber());
    }

    private static long nanos(RecordedEvent event, String field) {
        return event.getDuration(field).toNanos();
    }

    private static String text(RecordedEvent event, String field) {
        String value = event.getString(field);
        return value == null ? "" : value;
    }
}
