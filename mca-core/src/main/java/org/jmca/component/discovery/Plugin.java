package org.jmca.component.discovery;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jmca.component.Component;

/** Loads the components of one jar, or of one folder of jars. A fault in it does not affect other plugins. */
final class Plugin {
    private static final int MAX_JARS = 256;

    /** A class of each library that must exist only once: its types are in the SPI, or it binds native code. */
    private static final List<String> SHARED_LIBRARIES =
            List.of("com.typesafe.config.Config", "com.sun.jna.Native", "org.jspecify.annotations.Nullable");

    private final Path path;
    private final ClassLoader application;
    private final List<PluginJar> jars = new ArrayList<>();

    private Plugin(Path path, ClassLoader application) {
        this.path = path;
        this.application = application;
    }

    static void load(Path path, ClassLoader application, List<Component<?>> found, List<Rejected> rejected) {
        try {
            Plugin plugin = new Plugin(path, application);
            List<Path> files = plugin.files();
            if (!files.isEmpty()) {
                plugin.readJars(files, rejected);
                Outcome outcome = plugin.constructSharingFrameworks();
                found.addAll(outcome.found());
                rejected.addAll(outcome.rejected());
            }
        } catch (BadPlugin | IOException | RuntimeException | LinkageError e) {
            rejected.add(new Rejected(path.toString(), Rejected.explain(e)));
        }
    }

    private record Outcome(List<Component<?>> found, List<Rejected> rejected) {}

    private List<Path> files() throws IOException, BadPlugin {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        try (Stream<Path> entries = Files.list(path)) {
            List<Path> files = entries.filter(entry -> entry.toString().endsWith(".jar"))
                    .filter(entry -> !entry.getFileName().toString().startsWith("."))
                    .limit(MAX_JARS + 1)
                    .sorted()
                    .toList();
            if (files.size() > MAX_JARS) {
                throw new BadPlugin("it has more jars than the limit of " + MAX_JARS);
            }
            return files;
        }
    }

    private void readJars(List<Path> files, List<Rejected> rejected) throws BadPlugin {
        for (Path file : files) {
            PluginJar jar = PluginJar.read(file);
            if (jar.isCore() && files.size() > 1) {
                rejected.add(new Rejected(
                        file.toString(),
                        "it is a copy of mca-core; the plugin uses the job's own, so delete this one"));
            } else if (jar.holdsCore()) {
                throw new BadPlugin(file.getFileName()
                        + " bundles a copy of mca-core; build the plugin with mca-core in the scope \"provided\"");
            } else if (!jar.providers().isEmpty() || !isSharedLibrary(jar)) {
                jars.add(jar);
            }
        }
        if (jars.stream().allMatch(jar -> jar.providers().isEmpty())) {
            throw new BadPlugin("it lists no component, by `provides` or in META-INF/services/"
                    + Component.class.getName() + "; a plugin's libraries belong in a folder with it");
        }
    }

    private boolean isSharedLibrary(PluginJar jar) {
        return SHARED_LIBRARIES.stream()
                .anyMatch(name ->
                        jar.classes().contains(name) && inApplication(name).isPresent());
    }

    /**
     * The application can use a framework's modules only if both sides have the same type. Which type that is shows
     * only once the components exist, so they are constructed again if the plugin has used a copy of its own.
     */
    private Outcome constructSharingFrameworks() throws IOException, BadPlugin {
        Outcome outcome = construct(List.of());
        List<Class<?>> shared = new ArrayList<>();
        for (Component<?> found : outcome.found()) {
            try {
                Class<?> own = found.framework().moduleType();
                inApplication(own.getName()).filter(type -> type != own).ifPresent(shared::add);
            } catch (Throwable e) {
                // The selector asks again, and reports it.
            }
        }
        return shared.isEmpty() ? outcome : construct(shared);
    }

    private Outcome construct(List<Class<?>> shared) throws IOException, BadPlugin {
        List<String> prefixes = new ArrayList<>(List.of("java."));
        Stream.concat(SHARED_LIBRARIES.stream(), shared.stream().map(Class::getName))
                .forEach(name -> prefixes.add(name.substring(0, name.lastIndexOf('.') + 1)));
        ClassLoader loader = new PluginLoader(path.getFileName().toString(), jars, application, prefixes);
        if (PluginLayer.isPossible()) {
            PluginLayer.define(jars, loader, shared);
        }
        Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
        for (PluginJar jar : jars) {
            for (String provider : jar.providers()) {
                try {
                    outcome.found().add(instantiate(provider, loader));
                } catch (Throwable e) {
                    Throwable cause = e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
                    String reason = provider + ": " + Rejected.explain(cause);
                    outcome.rejected().add(new Rejected(jar.path().toString(), reason));
                }
            }
        }
        return outcome;
    }

    /** Follows ServiceLoader's rules, since it ignores the module descriptor of a jar on a class path. */
    private static Component<?> instantiate(String provider, ClassLoader loader)
            throws ReflectiveOperationException, BadPlugin {
        Class<?> type = loader.loadClass(provider);
        Optional<Method> factory = Stream.of(type.getMethods())
                .filter(method -> method.getName().equals("provider") && method.getParameterCount() == 0)
                .filter(method -> Modifier.isStatic(method.getModifiers()))
                .findAny();
        Object made = factory.isPresent()
                ? factory.get().invoke(null)
                : type.getConstructor().newInstance();
        if (made instanceof Component<?> component) {
            return component;
        }
        throw new BadPlugin("it does not implement " + Component.class.getName());
    }

    private Optional<Class<?>> inApplication(String name) {
        try {
            return Optional.of(application.loadClass(name));
        } catch (ClassNotFoundException e) {
            return Optional.empty();
        }
    }
}
