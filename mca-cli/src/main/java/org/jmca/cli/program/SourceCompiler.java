package org.jmca.cli.program;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jmca.cli.os.CommandException;

/** Compiles one source file, and those that it uses, by the rules of {@code java File.java}. */
final class SourceCompiler {
    private static final String PREVIEW = "--enable-preview";

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final Path file;
    private String packageName = "";

    SourceCompiler(Path file) {
        this.file = file;
    }

    /** The classes as a jar, and those that may hold the main method, in the order in which to try them. */
    @SuppressWarnings("ArrayRecordComponent")
    record Result(byte[] jar, List<String> mainCandidates) {}

    Result compile(List<String> classPath, List<String> jvmOptions) {
        List<String> entries = ClassPath.expand(ClassPath.around(classPath).entries());
        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-nowarn", "-Xlint:none"));
        // A concatenation by invokedynamic would cost every PE milliseconds the first time.
        options.addAll(List.of("-XDstringConcat=inline", "-cp", String.join(":", entries)));
        options.addAll(sharedWithJvm(jvmOptions));
        StringWriter messages = new StringWriter();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            List<JavaFileObject> source = List.of(
                    new AnyName(files.getJavaFileObjects(file).iterator().next()));
            JavacTask parser = (JavacTask) compiler.getTask(messages, files, ignored -> {}, options, null, source);
            List<String> candidates = mainCandidates(parser.parse().iterator().next());
            options.addAll(List.of("-sourcepath", sourceRoot().toString()));
            ClassCollector classes = new ClassCollector(files);
            if (compiler.getTask(messages, classes, null, options, null, source).call()) {
                return new Result(classes.toJar(), candidates);
            }
        } catch (IOException | IllegalArgumentException e) {
            throw CommandException.failure("cannot compile " + file + ": " + e.getMessage());
        }
        throw CommandException.failure(
                "cannot compile " + file + "\n" + messages.toString().stripTrailing());
    }

    /** The folder of the unnamed package, or the file's own if its path does not mirror its package. */
    Path sourceRoot() {
        Path folder = file.toAbsolutePath().resolveSibling("").normalize();
        if (packageName.isEmpty() || !folder.endsWith(packageName.replace('.', '/'))) {
            return folder;
        }
        return folder.resolve("../".repeat(packageName.split("\\.", -1).length)).normalize();
    }

    private static List<String> sharedWithJvm(List<String> jvmOptions) {
        List<String> options = new ArrayList<>();
        for (String option : jvmOptions) {
            if (option.equals(PREVIEW)) {
                options.addAll(List.of(
                        PREVIEW, "-source", Integer.toString(Runtime.version().feature())));
            } else if (option.startsWith("--add-modules=") || option.startsWith("--add-exports=")) {
                options.add(option);
            }
        }
        return options;
    }

    private List<String> mainCandidates(CompilationUnitTree unit) {
        packageName = unit.getPackageName() == null ? "" : unit.getPackageName().toString();
        List<String> names = new ArrayList<>();
        for (Tree declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type
                    && (names.isEmpty() || file.endsWith(type.getSimpleName() + ".java"))) {
                names.add((packageName.isEmpty() ? "" : packageName + ".") + type.getSimpleName());
            }
        }
        return names;
    }

    /** Lets a public class differ in name from its file. */
    private static final class AnyName extends ForwardingJavaFileObject<JavaFileObject> {
        AnyName(JavaFileObject source) {
            super(source);
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }
}
