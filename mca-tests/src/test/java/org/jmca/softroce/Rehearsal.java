package org.jmca.softroce;

import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jmca.testkit.TestJob;

/** Runs outside the guest, for the JVM to record what it loads and links. The guest does that some 30 times slower. */
public final class Rehearsal {
    private static final List<String> UNREACHED = List.of("org/jmca/", "com/sun/jna/", "picocli/");

    private Rehearsal() {}

    public static void main(String[] args) throws Exception {
        TestJob job = TestJob.of(3).hosts(2).set("btl", "sm,tcp");
        GuestJobs.semantics(job);
        GuestJobs.sort(job);
        for (String path : System.getProperty("java.class.path").split(":", -1)) {
            try (JarFile jar = new JarFile(path)) {
                for (JarEntry entry : jar.stream().toList()) {
                    String name = entry.getName();
                    if (name.endsWith(".class") && UNREACHED.stream().anyMatch(name::startsWith)) {
                        Class.forName(
                                name.replace(".class", "").replace('/', '.'), false, Rehearsal.class.getClassLoader());
                    }
                }
            }
        }
    }
}
