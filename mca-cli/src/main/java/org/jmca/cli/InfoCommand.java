package org.jmca.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jmca.cli.info.InfoJson;
import org.jmca.cli.info.InfoText;
import org.jmca.cli.info.View;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Program;
import org.jmca.cli.program.Settings;
import org.jmca.component.select.FrameworkReport;
import org.jmca.stack.Inspection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code mca info}. */
@Command(
        name = "info",
        description = "Show the components, whether they are usable here, and their parameters.",
        customSynopsis = "mca info [FRAMEWORK [COMPONENT]] [OPTIONS]",
        sortOptions = false)
final class InfoCommand implements Callable<Integer> {
    private static final int TOP_LEVEL = 9;

    @Parameters(index = "0", arity = "0..1", paramLabel = "FRAMEWORK", description = "Only this one, such as btl.")
    @Nullable
    String framework;

    @Parameters(index = "1", arity = "0..1", paramLabel = "COMPONENT", description = "Only this one, such as tcp.")
    @Nullable
    String component;

    @Option(
            names = "--level",
            paramLabel = "N",
            description = "Show parameters up to this level: 1-3 for users, 4-6 for tuners, 7-9 for developers.")
    @Nullable
    Integer level;

    @Option(names = "--all", description = "Show every parameter, as naming a framework does.")
    boolean all;

    @Option(names = "--json", description = "Write JSON.")
    boolean json;

    @Mixin
    CommonOptions common = new CommonOptions();

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        View view = new View(framework, component, level());
        Settings settings = common.settings();
        if (!settings.jvmOptions().isEmpty()) {
            throw Program.builtIn(Main.class, ownArguments()).exec(settings);
        }
        Inspection inspection = Inspection.report(settings.applyHere());
        PrintWriter errors = spec.commandLine().getErr();
        try {
            print(view.of(inspection.frameworks()), inspection, view);
        } finally {
            // Also when the component that was asked for is missing, since a warning may say why.
            inspection.warnings().forEach(warning -> errors.println("mca: warning: " + warning));
            inspection.problems().forEach(problem -> errors.println("mca: " + problem));
        }
        return inspection.problems().isEmpty() ? 0 : 1;
    }

    private int level() {
        if (level == null) {
            return all || json || framework != null ? TOP_LEVEL : 0;
        }
        if (level < 1 || level > TOP_LEVEL) {
            throw CommandException.usage("--level must be from 1 to " + TOP_LEVEL + ", not " + level);
        }
        return level;
    }

    private void print(List<FrameworkReport> frameworks, Inspection inspection, View view) {
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.print(InfoJson.render(frameworks, inspection.problems(), inspection.warnings()));
        } else {
            InfoText.print(frameworks, out);
            if (view.level() == 0) {
                out.println();
                out.println("For parameters, see \"mca info FRAMEWORK [COMPONENT]\" or \"mca info --all\".");
            }
        }
        out.flush();
    }

    /** This command again, for a JVM that is started with the user's options and the common settings. */
    private List<String> ownArguments() {
        List<String> arguments = new ArrayList<>(List.of("info"));
        if (level() > 0) {
            arguments.add("--level=" + level());
        }
        if (json) {
            arguments.add("--json");
        }
        Stream.concat(Stream.ofNullable(framework), Stream.ofNullable(component))
                .forEach(arguments::add);
        return arguments;
    }
}
