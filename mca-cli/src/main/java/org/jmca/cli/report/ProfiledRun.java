package org.jmca.cli.report;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.JobFolder;
import org.jmca.cli.program.Settings;
import org.jmca.component.SetupException;
import org.jmca.core.profile.ProfileFolder;

/** The part of {@code mca run --profile} that comes before and after the job. */
public final class ProfiledRun {
    private final Path folder;

    /** The recordings that were there before, with their times of change. They must not pass for this job's. */
    private final Map<Path, Long> earlier = new HashMap<>();

    /** Makes the folder, so that a bad one is refused before any PE starts. */
    public ProfiledRun(Path folder) {
        this.folder = folder;
        try {
            ProfileFolder.create(folder);
        } catch (SetupException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
        ProfileReport.recordingsIn(folder).forEach(file -> earlier.put(file, changed(file)));
    }

    /** Has Flight Recorder keep its working files in the job's folder, so that a killed PE leaves none behind. */
    public static Settings bufferingIn(JobFolder folder, Settings settings) {
        String option = "-XX:FlightRecorderOptions";
        boolean fitsOption = folder.name().matches("[\\w/.+-]+");
        boolean chosen = settings.allJvmOptions().stream().anyMatch(own -> own.startsWith(option));
        return fitsOption && !chosen ? settings.withJvmOption(option + ":repository=" + folder.name()) : settings;
    }

    /** Prints the report, or why there is none. That never changes the job's status. */
    public void report(Consumer<String> errors) {
        try {
            List<Path> files = ProfileReport.recordingsIn(folder).stream()
                    .filter(file -> !changed(file).equals(earlier.get(file)))
                    .toList();
            if (files.isEmpty()) {
                errors.accept("mca: there is no profile: no PE got far enough to write a recording to " + folder);
                return;
            }
            ProfileReport report = new ProfileReport(folder, JobProfile.read(folder, files));
            boolean _ = report.writeFiles(errors);
            errors.accept(report.text());
        } catch (CommandException e) {
            errors.accept("mca: " + e.getMessage());
        }
    }

    private static Long changed(Path file) {
        return file.toFile().lastModified();
    }
}
