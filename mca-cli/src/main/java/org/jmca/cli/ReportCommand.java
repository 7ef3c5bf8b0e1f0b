package org.jmca.cli;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jmca.cli.report.ProfileReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code mca report}. */
@Command(
        name = "report",
        description =
                "Show where a profiled job's time went, and write report.html and trace.json beside its recordings.",
        sortOptions = false)
final class ReportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The folder that --profile or the parameter profile_dir named.")
    String folder = "";

    @Option(names = "--json", description = "Print JSON, with every line of the program.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        ProfileReport report = ProfileReport.read(Path.of(folder));
        boolean written = report.writeFiles(spec.commandLine().getErr()::println);
        System.out.println(json ? report.json() : report.text());
        return written ? 0 : 1;
    }
}
