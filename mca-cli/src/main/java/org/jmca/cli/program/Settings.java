package org.jmca.cli.program;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jmca.cli.os.OwnProcess;
import org.jmca.core.pmi.ForeignLauncher;
import org.jmca.stack.Launch;

/**
 * What the command line adds to each PE's surroundings.
 *
 * @param properties system properties
 * @param environment environment variables
 * @param jvmOptions the user's options for the JVM, which outrank ours
 */
public record Settings(Map<String, String> properties, Map<String, String> environment, List<String> jvmOptions) {
    /** The system property for the parameter {@code profile_dir}. */
    public static final String PROFILE_PROPERTY = "mca.profile_dir";

    private static final String PE_MARK = "{pe}";
    private static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    /** With that number for each "{pe}" in the JVM's options. */
    public Settings forPe(int pe) {
        List<String> options = new ArrayList<>();
        for (String option : jvmOptions) {
            options.add(option.replace(PE_MARK, Integer.toString(pe)));
        }
        return new Settings(properties, environment, options);
    }

    /** For a process that another launcher has started, or that runs alone. */
    Settings forThisTask() {
        if (jvmOptions.stream().noneMatch(option -> option.contains(PE_MARK))) {
            return this;
        }
        return forPe(ForeignLauncher.taskNumber(OwnProcess.environment()));
    }

    public Settings withProperty(String name, String value) {
        Map<String, String> all = new LinkedHashMap<>(properties);
        all.put(name, value);
        return new Settings(all, environment, jvmOptions);
    }

    /** The folder for a profile that the command line or the environment names, or empty. */
    public String profileFolder() {
        Map<String, String> variables = OwnProcess.environment();
        String inEnvironment = variables.getOrDefault("MCA_profile_dir", variables.getOrDefault("MCA_PROFILE_DIR", ""));
        return properties.getOrDefault(PROFILE_PROPERTY, inEnvironment);
    }

    public Settings withJvmOption(String option) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.add(option);
        return new Settings(properties, environment, options);
    }

    /** The user's options for the JVM from the environment, which a PE reads by itself, and from the command line. */
    public List<String> allJvmOptions() {
        List<String> options = environmentJvmOptions();
        options.addAll(jvmOptions);
        return options;
    }

    /** As the JVM splits them: at white space that is not between quotes, which are removed. */
    static List<String> environmentJvmOptions() {
        List<String> options = new ArrayList<>();
        for (String variable : OPTION_VARIABLES) {
            String value = OwnProcess.environment().get(variable);
            if (value != null) {
                Matcher option = Pattern.compile("(?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++")
                        .matcher(value);
                while (option.find()) {
                    options.add(option.group().replaceAll("\"([^\"]*)\"|'([^']*)'", "$1$2"));
                }
            }
        }
        return options;
    }

    /** A PE's surroundings with these settings, for a command that starts a stack in its own JVM. */
    public Launch applyHere() {
        Launch here = Launch.current();
        Map<String, String> allVariables = new HashMap<>(here.environment());
        allVariables.putAll(environment);
        Map<String, String> allProperties = new HashMap<>(here.properties());
        for (String option : environmentJvmOptions()) {
            if (option.startsWith("-D")) {
                String[] nameAndValue = option.substring(2).split("=", 2);
                allProperties.put(nameAndValue[0], nameAndValue.length == 2 ? nameAndValue[1] : "");
            }
        }
        allProperties.putAll(properties);
        return new Launch(allVariables, allProperties, here.components(), here.exit());
    }
}
