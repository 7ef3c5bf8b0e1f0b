package org.jmca.cli.os;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.core.os.Libc;
import org.jmca.core.pmi.LaunchClaim;

/** The arguments and the environment that the user gave to {@code mca}, byte for byte as {@link RawText}. */
public final class OwnProcess {
    /** With 0, 1, 2... appended, the variables in which libexec/start.sh keeps the user's environment, in Base64. */
    private static final String SAVED_ENVIRONMENT = "JMCA_ENVIRONMENT_";

    private OwnProcess() {}

    /** The arguments of {@code main} as the kernel has them. */
    public static String[] arguments(String[] decodedByJvm) {
        List<String> all = RawText.decodeAll(read("/proc/self/cmdline"));
        return all.subList(all.size() - decodedByJvm.length, all.size()).toArray(new String[0]);
    }

    /** The user's environment, without what a launcher meant for a PE from which this process descends. */
    public static Map<String, String> environment() {
        return Environment.VARIABLES;
    }

    /**
     * Replaces this process, which keeps its id and its descriptors: a child would lose the launcher's socket.
     *
     * @return only if that fails, the reason to throw
     */
    public static CommandException exec(List<String> command, Map<String, String> environment) {
        try (Arena arena = Arena.ofConfined()) {
            long result = Libc.EXECVPE.call(
                    RawText.allocate(arena, command.getFirst()),
                    RawText.allocate(arena, command),
                    RawText.allocate(arena, environment));
            return CommandException.usage("cannot run " + command.getFirst() + ": " + Libc.describe(result));
        }
    }

    private static byte[] environmentBlock() {
        if (System.getenv(SAVED_ENVIRONMENT + 0) == null) {
            return read("/proc/self/environ");
        }
        StringBuilder encoded = new StringBuilder();
        String piece;
        for (int i = 0; (piece = System.getenv(SAVED_ENVIRONMENT + i)) != null; i++) {
            encoded.append(piece);
        }
        return Base64.getDecoder().decode(encoded.toString());
    }

    private static byte[] read(String file) {
        try (InputStream in = new FileInputStream(file)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw CommandException.failure("cannot read " + e.getMessage() + ". JMCA needs /proc to be mounted.");
        }
    }

    private static final class Environment {
        static final Map<String, String> VARIABLES =
                Collections.unmodifiableMap(LaunchClaim.withoutInherited(parse(environmentBlock())));

        private static Map<String, String> parse(byte[] block) {
            Map<String, String> variables = new LinkedHashMap<>();
            for (String pair : RawText.decodeAll(block)) {
                int equals = pair.indexOf('=');
                if (equals > 0) {
                    variables.putIfAbsent(pair.substring(0, equals), pair.substring(equals + 1));
                }
            }
            return variables;
        }
    }
}
