package org.jmca.component.discovery;

import java.lang.module.Configuration;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.module.ResolutionException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes a plugin's classes a module layer above core's, with the native access that core has. */
final class PluginLayer {
    private static final Module CORE = PluginLayer.class.getModule();

    private PluginLayer() {}

    /** Whether core is a module. If not, no layer could resolve it, and a plugin's class loader stands alone. */
    static boolean isPossible() {
        return CORE.getLayer() != null;
    }

    /** Defines the layer, before {@code loader} has loaded anything. Its modules also read those of {@code shared}. */
    @SuppressWarnings("restricted")
    static void define(List<PluginJar> jars, ClassLoader loader, List<Class<?>> shared) throws BadPlugin {
        ModuleLayer.Controller controller =
                ModuleLayer.defineModules(resolve(jars), List.of(CORE.getLayer()), name -> loader);
        for (Module module : controller.layer().modules()) {
            if (CORE.isNativeAccessEnabled()) {
                controller.enableNativeAccess(module);
            }
            // Providers are rarely exported, and core constructs them.
            module.getPackages().forEach(name -> controller.addOpens(module, name, CORE));
            controller.addReads(module, loader.getParent().getUnnamedModule());
            shared.forEach(type -> controller.addReads(module, type.getModule()));
        }
    }

    private static Configuration resolve(List<PluginJar> jars) throws BadPlugin {
        try {
            ModuleFinder finder = jars.stream().anyMatch(PluginJar::modular)
                    ? ModuleFinder.of(jars.stream().map(PluginJar::path).toArray(Path[]::new))
                    : new OneModule(describePlain(jars));
            Set<String> roots = finder.findAll().stream()
                    .map(module -> module.descriptor().name())
                    .collect(Collectors.toSet());
            return CORE.getLayer().configuration().resolve(finder, ModuleFinder.of(), roots);
        } catch (FindException e) {
            throw new BadPlugin(Rejected.explain(e) + "; put the plugin in a folder with the jars that it requires,"
                    + " or give java --add-modules for a module of the JDK");
        } catch (ResolutionException e) {
            throw new BadPlugin("its modules do not fit together: " + e.getMessage());
        }
    }

    /** Plain jars become one automatic module, so that their file names and split packages do not matter. */
    private static ModuleDescriptor describePlain(List<PluginJar> jars) {
        Set<String> packages = new HashSet<>();
        for (PluginJar jar : jars) {
            jar.classes().forEach(name -> packages.add(name.substring(0, Math.max(0, name.lastIndexOf('.')))));
        }
        removePackagesOf(CORE.getLayer(), packages);
        ModuleDescriptor.Builder module = ModuleDescriptor.newAutomaticModule("org.jmca.plugin");
        for (String name : packages) {
            try {
                module.packages(Set.of(name));
            } catch (IllegalArgumentException notForModules) {
                // Such as the unnamed package. Its classes still load, into the loader's unnamed module.
            }
        }
        return module.build();
    }

    /** An automatic module reads all others, and may not repeat their packages. */
    private static void removePackagesOf(ModuleLayer layer, Set<String> packages) {
        layer.modules().forEach(module -> packages.removeAll(module.getPackages()));
        layer.parents().forEach(parent -> removePackagesOf(parent, packages));
    }

    private static final class OneModule extends ModuleReference implements ModuleFinder {
        OneModule(ModuleDescriptor descriptor) {
            super(descriptor, null);
        }

        @Override
        public Optional<ModuleReference> find(String name) {
            return name.equals(descriptor().name()) ? Optional.of(this) : Optional.empty();
        }

        @Override
        public Set<ModuleReference> findAll() {
            return Set.of(this);
        }

        @Override
        public ModuleReader open() {
            throw new UnsupportedOperationException("the plugin's class loader reads its jars");
        }
    }
}
