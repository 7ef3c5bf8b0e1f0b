package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jmca.cli.Jobs;

/** The examples, built as a user would build them. */
final class Applications {
    static final List<String> EXAMPLES = List.of(
            "Hello", "IntegerSort", "RandomAccess", "Heat", "PageRank", "ConjugateGradient", "KMeans", "WordCount");

    private Applications() {}

    /** A folder of the build's own for a test's files. */
    static Path folder(String name) throws IOException {
        return Files.createDirectories(Path.of(Jobs.testClasses()).resolveSibling(name));
    }

    static Path source(String example) {
        return Jobs.root().resolve("examples").resolve(example + ".java");
    }

    static void compile(Path classes, List<Path> sources) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-Xlint:all,-path", "-Werror", "-d", classes.toString()));
        arguments.addAll(List.of("-cp", libraries().stream().map(Path::toString).collect(Collectors.joining(":"))));
        sources.forEach(source -> arguments.add(source.toString()));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
    }

    /** Packs a folder of classes into a jar whose manifest names the installed libraries. */
    static Path jar(Path classes, String mainClass, Path jar) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(Attributes.Name.MAIN_CLASS, mainClass);
        attributes.putValue("Enable-Native-Access", "ALL-UNNAMED");
        attributes.put(
                Attributes.Name.CLASS_PATH,
                libraries().stream().map(path -> path.toUri().toString()).collect(Collectors.joining(" ")));
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                Stream<Path> files = Files.walk(classes)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                out.putNextEntry(new JarEntry(classes.relativize(file).toString()));
                Files.copy(file, out);
            }
        }
        return jar;
    }

    private static List<Path> libraries() throws IOException {
        try (Stream<Path> jars = Files.list(Path.of(Jobs.script()).getParent().resolveSibling("lib"))) {
            return jars.filter(path -> path.toString().endsWith(".jar")).toList();
        }
    }
}
