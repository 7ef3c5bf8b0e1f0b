package org.jmca.cli.program;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.OwnProcess;
import org.jmca.core.pmi.HiddenSecret;

/**
 * How to start one PE.
 *
 * @param command the executable and its arguments
 * @param environment variables to set beside the user's
 * @param isJvm whether this process is sure to be the PE, where any other command may be a wrapper
 */
public record Invocation(List<String> command, Map<String, String> environment, boolean isJvm) {
    /** A new map of the user's variables and ours, but for those that {@link InlineSecret} has hidden. */
    public Map<String, String> wholeEnvironment() {
        Map<String, String> variables = new LinkedHashMap<>(OwnProcess.environment());
        variables.putAll(environment);
        if (isJvm) {
            variables.keySet().removeIf(HiddenSecret::isVariable);
        }
        return variables;
    }
}
