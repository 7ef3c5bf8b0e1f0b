package org.jmca.cli.program;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jmca.cli.os.CommandException;

/**
 * A PE's class path: the application's entries and the distribution's jars. What the application brings wins, and two
 * versions of JMCA never stand on it together.
 *
 * @param suitsCache whether the distribution's jars come first, as the ahead-of-time cache requires
 */
record ClassPath(List<String> entries, boolean suitsCache) {
    private static final String COMMAND_ONLY_FOLDER = "/lib/cli/";
    private static final String JMCA_JAR_PREFIX = "mca-";
    private static final String JMCA_CORE = "org/jmca/shmem/Shmem.class";

    /** One class of each of the other libraries in the distribution. */
    private static final List<String> LIBRARIES = List.of(
            "com/sun/jna/Native.class", "com/typesafe/config/Config.class", "org/jspecify/annotations/Nullable.class");

    /** Adds what the application lacks. */
    static ClassPath around(List<String> application) {
        return around(
                application,
                ownJars(false),
                String.valueOf(ClassPath.class.getPackage().getImplementationVersion()));
    }

    static ClassPath around(List<String> application, List<String> ourJars, String ourVersion) {
        try (URLClassLoader loader = new URLClassLoader(urls(application), null)) {
            boolean bringsCore = brings(loader, JMCA_CORE);
            Map<String, String> versions = jmcaVersions(loader, ourJars);
            if (!bringsCore) {
                versions.put(ourVersion, "this mca");
            }
            requireOne(versions);
            List<String> jars = new ArrayList<>(ourJars);
            if (bringsCore && !versions.containsKey(ourVersion)) {
                jars.removeIf(ClassPath::isJmca);
            }
            boolean applicationFirst = bringsCore;
            for (String library : LIBRARIES) {
                applicationFirst |= brings(loader, library);
            }
            jars.addAll(applicationFirst ? 0 : jars.size(), application);
            return new ClassPath(jars, !applicationFirst);
        } catch (IOException e) {
            throw CommandException.usage("cannot read the class path " + String.join(":", application) + ": " + e);
        }
    }

    /** What only the command needs. It is kept off a program's class path, which may hold other versions. */
    static List<String> commandJars() {
        return ownJars(true);
    }

    private static List<String> ownJars(boolean commandOnly) {
        List<String> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            String folder = entry.substring(0, entry.lastIndexOf('/') + 1);
            if (!entry.isEmpty() && folder.endsWith(COMMAND_ONLY_FOLDER) == commandOnly) {
                jars.add(entry);
            }
        }
        return jars;
    }

    private static boolean isJmca(String jar) {
        return new File(jar).getName().startsWith(JMCA_JAR_PREFIX);
    }

    /** An application's class path may also name the distribution's own jars, which is not bringing another copy. */
    private static boolean brings(URLClassLoader application, String resource) {
        URL found = application.findResource(resource);
        return found != null && !found.toString().equals(String.valueOf(ClassLoader.getSystemResource(resource)));
    }

    /** Each version of JMCA's modules in the application, with one place where it is. Shaded jars keep these files. */
    private static Map<String, String> jmcaVersions(URLClassLoader application, List<String> ourJars)
            throws IOException {
        List<String> modules = new ArrayList<>(List.of("mca-testkit"));
        for (String jar : ourJars) {
            if (isJmca(jar)) {
                modules.add(new File(jar).getName().replace(".jar", ""));
            }
        }
        Map<String, String> versions = new TreeMap<>();
        for (String module : modules) {
            String resource = "META-INF/maven/org.jmca/" + module + "/pom.properties";
            for (URL url : Collections.list(application.findResources(resource))) {
                Properties properties = new Properties();
                try (InputStream in = url.openStream()) {
                    properties.load(in);
                }
                String place =
                        url.getPath().replace(resource, "").replace("file:", "").replace("!/", "");
                versions.putIfAbsent(properties.getProperty("version", "unknown"), module + " in " + place);
            }
        }
        return versions;
    }

    private static void requireOne(Map<String, String> versions) {
        if (versions.size() > 1) {
            List<String> found = new ArrayList<>();
            versions.forEach((version, place) -> found.add(version + " (" + place + ")"));
            throw CommandException.usage("the class path would mix versions of JMCA: " + String.join(" and ", found)
                    + ". Have the application bring all of one version, through mca-all, or none.");
        }
    }

    static URL[] urls(List<String> classPath) throws IOException {
        List<String> entries = expand(classPath);
        URL[] urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(entries.get(i)).toURI().toURL();
        }
        return urls;
    }

    /** Replaces each {@code folder/*} by the jars in that folder, as {@code java} does. */
    static List<String> expand(List<String> classPath) {
        List<String> entries = new ArrayList<>();
        for (String entry : classPath) {
            File file = new File(entry).getAbsoluteFile();
            File[] siblings = file.getName().equals("*") ? new File(file.getParent()).listFiles() : null;
            for (File each : siblings == null ? new File[] {file} : siblings) {
                if (siblings == null
                        || each.getName().endsWith(".jar")
                        || each.getName().endsWith(".JAR")) {
                    entries.add(each.getPath());
                }
            }
        }
        return entries;
    }
}
