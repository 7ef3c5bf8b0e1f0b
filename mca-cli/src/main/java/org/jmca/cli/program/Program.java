package org.jmca.cli.program;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.JobFolder;
import org.jmca.cli.os.OwnProcess;
import org.jmca.core.pmi.LaunchClaim;

/** What each PE runs. */
public sealed interface Program permits ClassProgram, SourceProgram, CommandProgram {
    /** How to start it as it is. */
    Invocation invocation(Settings settings, HostShare share);

    /** Whether the process that is started is sure to be the PE's JVM. */
    default boolean isJvm() {
        return true;
    }

    /**
     * Makes this process one PE of the job that it was started in.
     *
     * @return only if that fails, the reason to throw
     */
    default CommandException exec(Settings settings) {
        Invocation invocation = invocation(settings.forThisTask(), HostShare.ofThisTask());
        Map<String, String> variables = invocation.wholeEnvironment();
        if (invocation.isJvm()) {
            variables.put(LaunchClaim.VARIABLE, LaunchClaim.forThisProcess(variables));
        }
        return OwnProcess.exec(invocation.command(), variables);
    }

    /** Does once what every PE would otherwise do, in a folder that lasts as long as the job. */
    default Program prepare(Settings settings, JobFolder folder) {
        return this;
    }

    /** A main class among the command's own jars. */
    static Program builtIn(Class<?> mainClass, List<String> arguments) {
        return new ClassProgram(ClassPath.commandJars(), List.of(), mainClass.getName(), arguments);
    }

    /** Any executable and its arguments. */
    static Program command(List<String> words) {
        return CommandProgram.find(words);
    }

    /** A source file, a jar or a class on the given class path, and its arguments. */
    static Program java(List<String> classPath, List<String> words) {
        String name = words.getFirst();
        List<String> arguments = words.subList(1, words.size());
        if (name.endsWith(".java")) {
            return new SourceProgram(existing(name), classPath, arguments);
        }
        if (name.endsWith(".jar")) {
            return ClassProgram.ofJar(existing(name), classPath, arguments);
        }
        if (classPath.isEmpty()) {
            throw CommandException.usage("cannot tell how to run \"" + name
                    + "\": give File.java, app.jar, -cp PATH MainClass, or -- before any other command");
        }
        return ClassProgram.find(classPath, List.of(), name, arguments);
    }

    private static Path existing(String name) {
        Path file = Path.of(name);
        if (!Files.isRegularFile(file)) {
            throw CommandException.usage(
                    "cannot run " + name + (Files.exists(file) ? ": it is not a file" : ": there is no such file"));
        }
        return file;
    }
}
