package org.jmca.component.discovery;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.ModuleAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.ModuleDesc;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jmca.component.Component;

/** Compiles sources and packs the classes into jars, well or badly. */
final class Jars {
    private final Path folder;
    private final List<String> sources = new ArrayList<>();

    Jars(Path folder) {
        this.folder = folder;
    }

    static Path locationOf(Class<?> type) {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    void source(String className, String text) throws IOException {
        Path file = folder.resolve(className.replace('.', '/') + ".java");
        Files.createDirectories(file.getParent());
        int dot = className.lastIndexOf('.');
        Files.writeString(file, (dot < 0 ? "" : "package " + className.substring(0, dot) + ";") + text);
        sources.add(file.toString());
    }

    /** Compiles the sources since the last call. */
    void compile() {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", folder.toString()));
        arguments.addAll(List.of("-cp", locationOf(Component.class).toString()));
        arguments.addAll(sources);
        sources.clear();
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        if (javac.run(System.out, System.err, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("a plugin's source does not compile");
        }
    }

    byte[] bytes(String className) throws IOException {
        return Files.readAllBytes(folder.resolve(className.replace('.', '/') + ".class"));
    }

    Jar jar(String... classNames) throws IOException {
        Jar jar = new Jar();
        for (String name : classNames) {
            jar.withClass(name, bytes(name));
        }
        return jar;
    }

    static final class Jar {
        private final Map<String, byte[]> entries = new HashMap<>();

        Jar withClass(String name, byte[] bytes) {
            entries.put(name.replace('.', '/') + ".class", bytes);
            return this;
        }

        Jar withText(String name, String text) {
            entries.put(name, text.getBytes(StandardCharsets.UTF_8));
            return this;
        }

        Jar listing(String providers) {
            return withText("META-INF/services/" + Component.class.getName(), providers);
        }

        Jar needingSpi(String version) {
            return withText("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nJMCA-SPI-Version: " + version + "\n");
        }

        /** Adds a descriptor that exports nothing. */
        Jar asModule(String name, String provider, String... required) {
            ModuleAttribute module = ModuleAttribute.of(ModuleDesc.of(name), builder -> {
                builder.requires(ModuleDesc.of("java.base"), ClassFile.ACC_MANDATED, null);
                builder.requires(ModuleDesc.of("org.jmca.core"), 0, null);
                for (String other : required) {
                    builder.requires(ModuleDesc.of(other), 0, null);
                }
                builder.provides(ClassDesc.of(Component.class.getName()), ClassDesc.of(provider));
            });
            return withClass("module-info", ClassFile.of().buildModule(module));
        }

        Path write(Path file) throws IOException {
            Files.createDirectories(file.getParent());
            try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(file))) {
                for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                    out.putNextEntry(new ZipEntry(entry.getKey()));
                    out.write(entry.getValue());
                }
            }
            return file;
        }
    }
}
