package org.jmca.cli.program;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.stack.Launch;

/**
 * What the command line adds to each PE's surroundings.
 *
 * @param properties system properties
 * @param environment environment variables
 * @param jvmOptions the user's options for the JVM, which outrank ours
 */
public record Settings(Map<String, String> properties, Map<String, String> environment, List<String> jvmOptions) {
    /** This process's surroundings with these settings, for a command that starts a stack in its own JVM. */
    public Launch applyHere() {
        Launch here = Launch.current();
        Map<String, String> allVariables = new HashMap<>(here.environment());
        allVariables.putAll(environment);
        Map<String, String> allProperties = new HashMap<>(here.properties());
        allProperties.putAll(properties);
        return new Launch(allVariables, allProperties, here.components(), here.exit());
    }
}
