package org.jmca.core.pmi;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;

/**
 * Tells a PE from its descendants, which inherit the launcher's variables but must be jobs of their own. A wrapper
 * script between the launcher and the JVM makes no claim, so its JVM is the PE.
 *
 * <p>A claim lists the launchers' jobs in which a process is the PE, as in {@code " PMIX=3fa2 SRUN=91c0 "}. Where
 * {@code mca} starts the JVM, the claim is in {@link #VARIABLE}, after the process that it belongs to. Any other JVM
 * cannot change what its children inherit, so it keeps an empty file open whose name is the claim, and they find that
 * through {@code /proc}.
 */
public final class LaunchClaim {
    /** The environment variable in which {@code mca} makes the claim for a JVM that it starts. */
    public static final String VARIABLE = "JMCA_CLAIM";

    private static final String OWNER_IS = "process:";
    private static final String OWNER_IS_CHILD_OF = "child-of:";
    private static final String FILE_NAME = "jmca-pe";
    private static final int MFD_CLOEXEC = 1;

    private LaunchClaim() {}

    /** The value of {@link #VARIABLE} for the program that this process is about to become. */
    public static String forThisProcess(Map<String, String> environment) {
        return OWNER_IS + processId("getpid") + claim(environment);
    }

    /** The value of {@link #VARIABLE} for the PEs that this process starts. */
    public static String forChildren(Map<String, String> environment) {
        return OWNER_IS_CHILD_OF + processId("getpid") + claim(environment);
    }

    /** Claims the launcher's variables for this process, and returns the environment without those of another PE. */
    public static Map<String, String> take(Map<String, String> environment) {
        if (!launched(environment) || claimedForThisProcess(environment)) {
            return environment;
        }
        Map<String, String> own = withoutInherited(environment);
        if (launched(own) && claimIn(ProcessHandle.current()).isEmpty()) {
            try (Arena arena = Arena.ofConfined()) {
                // It stays open for the life of the process, whose children are no PEs after it has closed either.
                Libc.MEMFD_CREATE.call(
                        arena.allocateFrom(FILE_NAME + claim(own)).address(), MFD_CLOEXEC);
            }
        }
        return own;
    }

    /** The environment without the variables that a launcher meant for a PE from which this process descends. */
    public static Map<String, String> withoutInherited(Map<String, String> environment) {
        if (!launched(environment) || claimedForThisProcess(environment)) {
            return environment;
        }
        String claims = environment.getOrDefault(VARIABLE, "") + claimsOfAncestors();
        Map<String, String> own = new LinkedHashMap<>(environment);
        for (LauncherVariables launcher : present(environment)) {
            // A PE may start another launcher, whose tasks then have variables of the same names for another job.
            String job = launcher.job(environment);
            if (claims.contains(job.isEmpty() ? " " + launcher + "=" : " " + entry(launcher, job))) {
                launcher.names.forEach(own::remove);
            }
        }
        return own;
    }

    private static boolean claimedForThisProcess(Map<String, String> environment) {
        String claim = environment.get(VARIABLE);
        return claim != null
                && (claim.startsWith(OWNER_IS_CHILD_OF + processId("getppid") + " ")
                        || claim.startsWith(OWNER_IS + processId("getpid") + " "));
    }

    private static String claim(Map<String, String> environment) {
        StringBuilder claim = new StringBuilder(" ");
        for (LauncherVariables launcher : present(environment)) {
            claim.append(entry(launcher, launcher.job(environment)));
        }
        return claim.toString();
    }

    /** A hash keeps the claim within the 249 bytes that the file's name may have. */
    private static String entry(LauncherVariables launcher, String job) {
        return launcher + "=" + Integer.toHexString(job.hashCode()) + " ";
    }

    private static boolean launched(Map<String, String> environment) {
        return !present(environment).isEmpty();
    }

    private static List<LauncherVariables> present(Map<String, String> environment) {
        List<LauncherVariables> launchers = new ArrayList<>();
        for (LauncherVariables launcher : LauncherVariables.values()) {
            if (launcher.presentIn(environment)) {
                launchers.add(launcher);
            }
        }
        return launchers;
    }

    private static String claimsOfAncestors() {
        StringBuilder claims = new StringBuilder();
        for (var up = ProcessHandle.current().parent();
                up.isPresent();
                up = up.get().parent()) {
            claims.append(claimIn(up.get()));
        }
        return claims.toString();
    }

    private static String claimIn(ProcessHandle process) {
        File[] descriptors = new File("/proc/" + process.pid() + "/fd").listFiles();
        for (File descriptor : descriptors == null ? new File[0] : descriptors) {
            try {
                String target = Files.readSymbolicLink(descriptor.toPath()).toString();
                if (target.startsWith("/memfd:" + FILE_NAME + " ")) {
                    return target;
                }
            } catch (IOException closedMeanwhile) {
                // A claim is never closed.
            }
        }
        return "";
    }

    /** {@link ProcessHandle} would add to every PE's start-up. */
    private static long processId(String function) {
        return NativeFunction.ofInt(function).call();
    }
}
