package org.jmca.cli.program;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.JobFolder;

/** A source file, which may use others beside it, as with {@code java File.java}. */
record SourceProgram(Path file, List<String> classPath, List<String> arguments) implements Program {
    @Override
    public Invocation invocation(Settings settings, HostShare share) {
        return Jvm.invocation(settings, share, classPath, file.toString(), arguments);
    }

    @Override
    public Program prepare(Settings settings, JobFolder folder) {
        if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
            throw CommandException.failure("cannot compile " + file + ": the Java in " + System.getProperty("java.home")
                    + " has no compiler. Set JAVA_HOME to a full JDK, or run a jar.");
        }
        SourceCompiler compiler = new SourceCompiler(file);
        SourceCompiler.Result compiled = compiler.compile(classPath, settings.allJvmOptions());
        List<String> entries = new ArrayList<>(classPath);
        entries.addFirst(folder.storeJar(compiled.jar()).toString());
        // Resources lie beside the sources.
        entries.add(compiler.sourceRoot().toString());
        for (String candidate : compiled.mainCandidates()) {
            if (ClassProgram.hasMain(entries, candidate)) {
                return new ClassProgram(entries, List.of(), candidate, arguments);
            }
        }
        throw CommandException.usage(file + " has no main method in its first class");
    }
}
