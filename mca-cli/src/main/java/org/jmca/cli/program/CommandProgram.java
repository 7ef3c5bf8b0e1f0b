package org.jmca.cli.program;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.OwnProcess;
import org.jmca.stack.Launch;

/** Any executable. Settings reach the JVM that it may start through the environment. */
record CommandProgram(List<String> words) implements Program {
    private static final String PARAMETER_PREFIX = "mca.";

    static CommandProgram find(List<String> words) {
        String name = words.getFirst();
        String folders = name.contains("/") ? "" : OwnProcess.environment().getOrDefault("PATH", "/bin:/usr/bin");
        for (String folder : folders.split(":", -1)) {
            if (ChildProcess.canRun(folder.isEmpty() ? name : folder + "/" + name)) {
                return new CommandProgram(words);
            }
        }
        throw CommandException.usage(
                "cannot run " + name + ": there is no such executable" + (name.contains("/") ? "" : " on the PATH"));
    }

    @Override
    public boolean isJvm() {
        return false;
    }

    @Override
    public Invocation invocation(Settings given, HostShare share) {
        // The command may have its own use for a secret in the user's environment.
        Settings settings = InlineSecret.hide(given, Map.of());
        Map<String, String> variables = new HashMap<>(settings.environment());
        int index = 0;
        while (OwnProcess.environment().containsKey(Launch.PROPERTY_VARIABLE + index)) {
            index++;
        }
        for (Map.Entry<String, String> property : settings.properties().entrySet()) {
            String name = property.getKey();
            variables.put(Launch.PROPERTY_VARIABLE + index++, name + "=" + property.getValue());
            if (name.startsWith(PARAMETER_PREFIX)) {
                variables.put(
                        "MCA_" + name.substring(PARAMETER_PREFIX.length()).replace('.', '_'), property.getValue());
            }
        }
        if (!given.jvmOptions().isEmpty()) {
            throw CommandException.usage("-J cannot reach a JVM that another command starts: give the option to "
                    + words.getFirst() + " itself");
        }
        return new Invocation(words, variables, false);
    }
}
