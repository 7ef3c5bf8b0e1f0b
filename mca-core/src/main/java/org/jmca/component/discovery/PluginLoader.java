package org.jmca.component.discovery;

import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads one plugin. Its own classes come first, so that its libraries are private, except in the packages that it
 * shares with the application. It is never closed: the application may hold its objects for longer than the stack.
 */
final class PluginLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final List<String> sharedPrefixes;

    PluginLoader(String name, List<PluginJar> jars, ClassLoader application, List<String> sharedPrefixes)
            throws MalformedURLException {
        super(name, new URL[0], application);
        this.sharedPrefixes = List.copyOf(sharedPrefixes);
        for (PluginJar jar : jars) {
            addURL(jar.path().toUri().toURL());
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        for (String prefix : sharedPrefixes) {
            if (name.startsWith(prefix)) {
                return super.loadClass(name, resolve);
            }
        }
        Class<?> own = ownClass(name);
        return own != null ? own : getParent().loadClass(name);
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL own = findResource(name);
        return own != null ? own : super.getResource(name);
    }

    // The module system asks through these two. One loader holds all of the plugin's modules.

    @Override
    protected @Nullable Class<?> findClass(@Nullable String module, String name) {
        return ownClass(name);
    }

    @Override
    protected @Nullable URL findResource(@Nullable String module, String name) throws IOException {
        return findResource(name);
    }

    private @Nullable Class<?> ownClass(String name) {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            try {
                return loaded != null ? loaded : findClass(name);
            } catch (ClassNotFoundException e) {
                return null;
            }
        }
    }
}
