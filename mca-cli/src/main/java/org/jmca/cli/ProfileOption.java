package org.jmca.cli;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Program;
import org.jmca.cli.program.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** {@code --profile}, as a picocli mixin. */
final class ProfileOption {
    @Option(
            names = "--profile",
            paramLabel = "DIR",
            preprocessor = FolderCheck.class,
            description = "Record where each PE's time goes, into this folder. See \"mca report\".")
    @Nullable
    String folder;

    Settings addTo(Settings settings) {
        if (folder == null) {
            return settings;
        }
        if (folder.isEmpty()) {
            throw CommandException.usage("--profile needs the name of a folder");
        }
        return settings.withProperty(
                Settings.PROFILE_PROPERTY, Path.of(folder).toAbsolutePath().toString());
    }

    /** Refuses a {@code --profile} without its folder, before the next word is taken for one. */
    static final class FolderCheck implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            String problem = problem(words.reversed(), command.findOption("-cp").getValue());
            if (problem != null) {
                throw new ParameterException(
                        command.commandLine(),
                        "--profile needs a folder before the program, as in \"--profile out App.java\", but "
                                + problem);
            }
            return false;
        }

        private static @Nullable String problem(List<String> following, @Nullable String classPath) {
            if (following.isEmpty()) {
                return "nothing follows it";
            }
            String word = following.getFirst();
            if (word.startsWith("-")) {
                return "an option follows it";
            }
            if (following.size() == 1) {
                return "only \"" + word + "\" follows it";
            }
            // A folder may well be named after the main class.
            boolean swallowsProgram = isProgram(word, classPath)
                    && !following.subList(1, following.size()).contains(word);
            return swallowsProgram ? "\"" + word + "\" is a program" : null;
        }

        private static boolean isProgram(String word, @Nullable String classPath) {
            try {
                var _ = Program.java(ProgramOptions.entriesOf(classPath), List.of(word));
                return true;
            } catch (CommandException | InvalidPathException none) {
                return false;
            }
        }
    }
}
