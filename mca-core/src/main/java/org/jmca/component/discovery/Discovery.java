package org.jmca.component.discovery;

import java.net.URI;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jmca.component.Component;

/** Constructs the providers of {@link Component}. One that is broken does not hide the others. */
public final class Discovery {
    /** ServiceLoader only tries to go on after an error, and may repeat it for ever. */
    private static final int MAX_ERRORS = 32;

    private final ClassLoader application;
    private final List<Component<?>> found = new ArrayList<>();
    private final List<Rejected> rejected = new ArrayList<>();

    public Discovery(ClassLoader application) {
        this.application = application;
    }

    /** The thread's context loader if it shares our classes, and else our own. */
    public static ClassLoader applicationLoader() {
        ClassLoader ours = Component.class.getClassLoader();
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        try {
            boolean shares = context != null && context.loadClass(Component.class.getName()) == Component.class;
            return shares ? context : ours;
        } catch (ClassNotFoundException e) {
            return ours;
        }
    }

    public List<Component<?>> found() {
        return found;
    }

    public List<Rejected> rejected() {
        return rejected;
    }

    /** The jar or folder that a class came from. */
    public static String originOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null) {
            return type.getModule().toString();
        }
        String url = source.getLocation().toString();
        try {
            return url.startsWith("file:/") ? URI.create(url).getPath() : url;
        } catch (IllegalArgumentException unescaped) {
            return url;
        }
    }

    /** Finds those of one plugin: a jar, or a folder of jars. */
    public void findIn(Path plugin) {
        Plugin.load(plugin, application, found, rejected);
    }

    /** Finds those on the application's module path and class path. */
    public void findBundled() {
        Iterator<? extends ServiceLoader.Provider<?>> providers =
                ServiceLoader.load(Component.class, application).stream().iterator();
        for (int errors = 0; errors < MAX_ERRORS; ) {
            ServiceLoader.Provider<?> provider = null;
            try {
                if (!providers.hasNext()) {
                    return;
                }
                provider = providers.next();
                found.add((Component<?>) provider.get());
            } catch (ServiceConfigurationError | LinkageError e) {
                errors++;
                String origin = provider == null ? "the application's path" : originOf(provider.type());
                rejected.add(new Rejected(origin, Rejected.explain(e)));
            }
        }
    }
}
