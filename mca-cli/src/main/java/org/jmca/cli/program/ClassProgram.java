package org.jmca.cli.program;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jmca.cli.os.CommandException;
import org.jspecify.annotations.Nullable;

/** A main class. It is looked for here, so that a mistake gets one message and not one from each PE's JVM. */
record ClassProgram(List<String> classPath, List<String> jvmOptions, String mainClass, List<String> arguments)
        implements Program {
    static ClassProgram find(
            List<String> classPath, List<String> jvmOptions, String mainClass, List<String> arguments) {
        if (!hasMain(classPath, mainClass)) {
            throw CommandException.usage("the class " + mainClass + " has no main method");
        }
        return new ClassProgram(classPath, jvmOptions, mainClass, arguments);
    }

    static ClassProgram ofJar(Path jar, List<String> classPath, List<String> arguments) {
        Attributes manifest = manifest(jar);
        String mainClass = manifest.getValue(Attributes.Name.MAIN_CLASS);
        if (mainClass == null) {
            throw CommandException.usage(
                    jar + " has no Main-Class in its manifest: add one, or run it as -cp " + jar + " MainClass");
        }
        List<String> entries = new ArrayList<>(classPath);
        entries.addFirst(jar.toString());
        List<String> options = new ArrayList<>();
        grant(options, "--add-opens=", manifest.getValue("Add-Opens"));
        grant(options, "--add-exports=", manifest.getValue("Add-Exports"));
        return find(entries, options, mainClass.strip(), arguments);
    }

    @Override
    public Invocation invocation(Settings settings, HostShare share) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.addAll(settings.jvmOptions());
        return Jvm.invocation(
                new Settings(settings.properties(), settings.environment(), options),
                share,
                classPath,
                mainClass,
                arguments);
    }

    /** Only {@code java -jar} reads these attributes, and it would ignore our class path. */
    private static void grant(List<String> options, String option, @Nullable String packages) {
        for (String name : packages == null ? new String[0] : packages.split(" ", -1)) {
            if (!name.isEmpty()) {
                options.add(option + name + "=ALL-UNNAMED");
            }
        }
    }

    private static Attributes manifest(Path jar) {
        try (JarFile file = new JarFile(jar.toFile(), false)) {
            Manifest manifest = file.getManifest();
            return manifest == null ? new Attributes() : manifest.getMainAttributes();
        } catch (IOException e) {
            throw CommandException.usage("cannot read " + jar + " as a jar: " + e.getMessage());
        }
    }

    static boolean hasMain(List<String> classPath, String mainClass) {
        try (URLClassLoader loader =
                new URLClassLoader(ClassPath.urls(classPath), ClassLoader.getSystemClassLoader())) {
            return hasMain(Class.forName(mainClass.replace('/', '.'), false, loader));
        } catch (ClassNotFoundException | IOException e) {
            throw CommandException.usage("there is no class " + mainClass + " in " + String.join(":", classPath));
        } catch (LinkageError e) {
            // The PEs' JVM options may let them load it.
            return true;
        }
    }

    private static boolean hasMain(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals("main")) {
                return true;
            }
        }
        for (Class<?> implemented : type.getInterfaces()) {
            if (hasMain(implemented)) {
                return true;
            }
        }
        return type.getSuperclass() != null && hasMain(type.getSuperclass());
    }
}
