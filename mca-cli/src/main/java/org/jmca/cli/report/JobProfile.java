package org.jmca.cli.report;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.report.PeProfile.Sample;
import org.jmca.cli.report.PeProfile.Site;

/**
 * The recordings of one run.
 *
 * @param pes those that left a recording, in order
 * @param notes why the job ended early, and what is missing from them, or was left out
 */
record JobProfile(int nPes, List<PeProfile> pes, List<String> notes) {
    private static final int MOST_LISTED = 8;
    private static final int MOST_ENDINGS = 3;

    /** Fewer would name whichever line a PE that mostly sleeps happened to be at. */
    private static final int FEWEST_SAMPLES = 3;

    /** Reads the files, and keeps the newest run that they hold. */
    static JobProfile read(Path folder, List<Path> files) {
        List<String> notes = new ArrayList<>();
        Map<Path, List<PeProfile>> found = new LinkedHashMap<>();
        files.forEach(file -> found.put(file, readFile(file, notes)));
        PeProfile newest = found.values().stream()
                .flatMap(List::stream)
                .max(Comparator.comparing(pe -> pe.summary().time()))
                .orElseThrow(() -> CommandException.failure(
                        "no recording in " + folder + " holds a profile:\n    " + String.join("\n    ", notes)));
        long run = newest.summary().run();
        Map<Integer, PeProfile> byPe = new TreeMap<>();
        List<Path> older = new ArrayList<>();
        found.forEach((file, profiles) -> {
            List<PeProfile> ours =
                    profiles.stream().filter(pe -> pe.summary().run() == run).toList();
            ours.forEach(pe -> byPe.merge(pe.pe(), pe, JobProfile::longer));
            if (ours.isEmpty() && !profiles.isEmpty()) {
                older.add(file.getFileName());
            }
        });
        if (!older.isEmpty()) {
            notes.add("Left out, as they are of an older run: " + listed(older) + ".");
        }
        JobProfile job = new JobProfile(newest.summary().nPes(), withOwnSamples(byPe.values()), notes);
        job.noteEnding();
        job.noteGaps(byPe.keySet());
        job.noteHiddenFutures();
        return job;
    }

    long until() {
        return pes.stream().mapToLong(pe -> pe.summary().until()).max().orElse(0);
    }

    long since() {
        return pes.stream().mapToLong(pe -> pe.summary().since()).min().orElse(0);
    }

    String title() {
        long hosts = pes.stream().map(pe -> pe.summary().host()).distinct().count();
        return "Profile of " + nPes + (nPes == 1 ? " PE" : " PEs") + " on " + hosts + (hosts == 1 ? " host" : " hosts")
                + ", " + Units.time(until() - since());
    }

    /** The line of its own code at which samples found the PE most often, or empty. */
    String busiestLine(PeProfile pe) {
        Map<String, Long> counts = new HashMap<>();
        pe.samples().forEach(sample -> counts.merge(lineOf(pe, sample), sample.count(), Long::sum));
        return counts.entrySet().stream()
                .filter(line -> line.getValue() >= FEWEST_SAMPLES)
                .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse("");
    }

    /** A JVM samples all its threads, whichever PE they work for. */
    private static List<PeProfile> withOwnSamples(Collection<PeProfile> pes) {
        Map<Long, Long> pesByJvm =
                pes.stream().collect(Collectors.groupingBy(pe -> pe.summary().jvm(), Collectors.counting()));
        return pes.stream()
                .map(pe -> pesByJvm.getOrDefault(pe.summary().jvm(), 0L) > 1 ? pe.withCallersOnly() : pe)
                .toList();
    }

    /** A sample names no file. A call from the same top-level class does. */
    private static String lineOf(PeProfile pe, Sample sample) {
        String type = topLevelClass(sample.method());
        for (Site site : pe.totals().sites()) {
            String line = site.place().line();
            if (line.contains(":") && topLevelClass(site.place().method()).equals(type)) {
                return line.substring(0, line.lastIndexOf(':') + 1) + sample.lineNumber();
            }
        }
        return sample.method() + ":" + sample.lineNumber();
    }

    private static String topLevelClass(String method) {
        String type = method.substring(0, Math.max(0, method.lastIndexOf('.')));
        return type.contains("$") ? type.substring(0, type.indexOf('$')) : type;
    }

    private static List<PeProfile> readFile(Path file, List<String> notes) {
        RecordingReader reader = new RecordingReader();
        try {
            reader.read(file);
            List<PeProfile> profiles = reader.profiles();
            if (profiles.isEmpty()) {
                notes.add(file.getFileName() + " is left out: it has no totals of a JMCA job.");
            }
            return profiles;
        } catch (IOException e) {
            List<PeProfile> saved = reader.profiles();
            notes.add(file.getFileName() + (saved.isEmpty() ? " is left out" : " is read only in part")
                    + ": it is cut short, unreadable or no recording (" + e.getMessage() + ").");
            return saved;
        }
    }

    private static PeProfile longer(PeProfile one, PeProfile other) {
        return other.summary().until() > one.summary().until() ? other : one;
    }

    /** PEs that fail at the same moment each give their own reason. */
    private void noteEnding() {
        List<String> endings = pes.stream()
                .map(pe -> pe.summary().ending())
                .filter(ending -> !ending.isEmpty())
                .distinct()
                .limit(MOST_ENDINGS)
                .map(ending -> "The job ended early: " + ending.replaceAll("\\s+", " "))
                .toList();
        notes.addAll(0, endings);
        List<Integer> open = pes.stream()
                .filter(pe -> pe.summary().last() && !pe.summary().closed())
                .map(PeProfile::pe)
                .toList();
        if (!open.isEmpty()) {
            notes.add(named(open) + " had not closed Shmem: the job ended early, as by a timeout, a signal or"
                    + " System.exit, or it went on after the recording.");
        }
    }

    private void noteGaps(Set<Integer> present) {
        List<Integer> missing = IntStream.range(0, nPes)
                .filter(pe -> !present.contains(pe))
                .boxed()
                .toList();
        if (!missing.isEmpty()) {
            notes.add("There is no recording of " + named(missing) + ": a PE that is killed early leaves none, and"
                    + " another host's may have to be copied here. Who was last is unknown where one is missing.");
        }
        List<Integer> early = pes.stream()
                .filter(pe -> !pe.summary().last())
                .map(PeProfile::pe)
                .toList();
        if (!early.isEmpty()) {
            notes.add("The recording of " + named(early) + " stops early: such a PE was killed, or is still running.");
        }
    }

    private void noteHiddenFutures() {
        pes.stream()
                .filter(pe -> !pe.summary().missingOption().isEmpty())
                .collect(Collectors.groupingBy(
                        pe -> pe.summary().missingOption(), Collectors.mapping(PeProfile::pe, Collectors.toList())))
                .forEach((option, lacking) -> notes.add("On " + named(lacking) + ", a line that waits for a future such"
                        + " as allOf's shows only the time in which no thread worked. To see all of it, start the JVM"
                        + " with " + option + "."));
    }

    private static String named(List<Integer> numbers) {
        return (numbers.size() == 1 ? "PE " : "PEs ") + listed(numbers);
    }

    private static String listed(List<?> items) {
        String first = items.stream().limit(MOST_LISTED).map(String::valueOf).collect(Collectors.joining(", "));
        return items.size() > MOST_LISTED ? first + " and " + (items.size() - MOST_LISTED) + " more" : first;
    }
}
