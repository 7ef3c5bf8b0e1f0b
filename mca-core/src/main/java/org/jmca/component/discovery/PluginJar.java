package org.jmca.component.discovery;

import java.io.IOException;
import java.io.InputStream;
import java.lang.module.InvalidModuleDescriptorException;
import java.lang.module.ModuleDescriptor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jmca.component.Component;
import org.jspecify.annotations.Nullable;

/**
 * What one jar of a plugin holds, read without loading any of it.
 *
 * @param classes the names of its classes
 * @param providers the components that its descriptor or its services file lists
 * @param modular whether its descriptor lists any
 */
record PluginJar(Path path, Set<String> classes, Set<String> providers, boolean modular) {
    private static final String SERVICE = Component.class.getName();
    private static final String VERSION_ATTRIBUTE = "JMCA-SPI-Version";

    static PluginJar read(Path path) throws BadPlugin {
        String name = path.getFileName().toString();
        if (!Files.isRegularFile(path)) {
            throw new BadPlugin(name + " is not a file, or a link to one");
        }
        try (JarFile jar = new JarFile(path.toFile(), false, ZipFile.OPEN_READ, JarFile.runtimeVersion())) {
            checkVersion(jar.getManifest());
            Set<String> providers = new LinkedHashSet<>(describedProviders(jar));
            boolean modular = !providers.isEmpty();
            providers.addAll(listedProviders(jar));
            return new PluginJar(path, classes(jar), providers, modular);
        } catch (ZipException e) {
            throw new BadPlugin(name + " is truncated, or no jar (" + e.getMessage() + "); copy it again");
        } catch (InvalidModuleDescriptorException e) {
            throw new BadPlugin(name + " has a module descriptor that is damaged or needs a newer Java ("
                    + e.getMessage() + "); compile it with --release "
                    + Runtime.version().feature());
        } catch (IOException e) {
            throw new BadPlugin(name + " cannot be read: " + e);
        }
    }

    private static void checkVersion(@Nullable Manifest manifest) throws BadPlugin {
        String needed = manifest == null ? null : manifest.getMainAttributes().getValue(VERSION_ATTRIBUTE);
        if (needed == null) {
            return;
        }
        if (!needed.strip().matches("[0-9]{1,6}\\.[0-9]{1,6}")) {
            throw new BadPlugin(
                    "its " + VERSION_ATTRIBUTE + " is \"" + needed + "\", and must be like " + Component.SPI_VERSION);
        }
        String[] theirs = needed.strip().split("\\.", -1);
        String[] ours = Component.SPI_VERSION.split("\\.", -1);
        if (Integer.parseInt(theirs[0]) != Integer.parseInt(ours[0])
                || Integer.parseInt(theirs[1]) > Integer.parseInt(ours[1])) {
            throw new BadPlugin("it needs SPI version " + needed + ", and this JMCA has " + Component.SPI_VERSION
                    + "; use a build of the plugin for this JMCA");
        }
    }

    private static List<String> describedProviders(JarFile jar) throws IOException {
        JarEntry entry = jar.getJarEntry("module-info.class");
        if (entry == null) {
            return List.of();
        }
        try (InputStream in = jar.getInputStream(entry)) {
            return ModuleDescriptor.read(in).provides().stream()
                    .filter(provides -> provides.service().equals(SERVICE))
                    .flatMap(provides -> provides.providers().stream())
                    .toList();
        }
    }

    private static List<String> listedProviders(JarFile jar) throws IOException {
        JarEntry entry = jar.getJarEntry("META-INF/services/" + SERVICE);
        if (entry == null) {
            return List.of();
        }
        try (InputStream in = jar.getInputStream(entry)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .map(line -> line.replaceAll("#.*|\\uFEFF", "").strip())
                    .filter(line -> !line.isEmpty())
                    .toList();
        }
    }

    private static Set<String> classes(JarFile jar) {
        return jar.versionedStream()
                .map(JarEntry::getName)
                .filter(name -> name.endsWith(".class"))
                .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
                .collect(Collectors.toSet());
    }

    boolean holdsCore() {
        return classes.contains(SERVICE);
    }

    /** Whether it is core's own jar, as a build tool copies it along with other dependencies. */
    boolean isCore() {
        return holdsCore() && providers.stream().allMatch(name -> name.startsWith("org.jmca."));
    }
}
