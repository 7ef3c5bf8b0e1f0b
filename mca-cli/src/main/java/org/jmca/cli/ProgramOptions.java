package org.jmca.cli;

import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Program;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The program that {@code run} and {@code exec} are given, as a picocli mixin. */
final class ProgramOptions {
    @Option(
            names = {"-cp", "--class-path", "-classpath"},
            paramLabel = "PATH",
            description = "The program's classes and libraries. JMCA's own are always there.")
    @Nullable
    String classPath;

    @Parameters(
            arity = "1..*",
            paramLabel = "PROGRAM [ARGS]",
            hideParamSyntax = true,
            description = "File.java, app.jar, a main class in -cp, or -- and any command. Our options end here.")
    List<String> words = new ArrayList<>();

    @Spec(Spec.Target.MIXEE)
    CommandSpec command = CommandSpec.create();

    Program find() {
        // The parser drops the "--", so only the original command line shows it.
        List<String> commandLine = command.commandLine().getParseResult().originalArgs();
        int before = commandLine.size() - words.size() - 1;
        if (before < 0 || !commandLine.get(before).equals("--")) {
            return Program.java(entriesOf(classPath), words);
        }
        if (classPath != null) {
            throw CommandException.usage("-cp has no effect on a command after --: leave out one of them");
        }
        return Program.command(words);
    }

    static List<String> entriesOf(@Nullable String classPath) {
        return classPath == null ? List.of() : List.of(classPath.split(":", -1));
    }
}
