package org.jmca.cli.program;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.MemoryFile;
import org.jmca.core.pmi.HiddenSecret;

/** Keeps a secret that the user gave inline out of a PE's arguments and environment. {@link HiddenSecret} says why. */
final class InlineSecret {
    private InlineSecret() {}

    /**
     * Returns settings that name a file in place of the secret.
     *
     * @param variables the environment in which to look too. The caller must keep the secret's variables from the PE.
     */
    static Settings hide(Settings settings, Map<String, String> variables) {
        List<String> hidden = new ArrayList<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            if (HiddenSecret.isVariable(variable.getKey())) {
                hidden.add(variable.getKey() + "=" + variable.getValue());
            }
        }
        Map<String, String> properties = new LinkedHashMap<>(settings.properties());
        for (String name : settings.properties().keySet()) {
            if (HiddenSecret.isProperty(name)) {
                hidden.add(name + "=" + properties.remove(name));
            }
        }
        List<String> options = new ArrayList<>();
        for (String option : settings.jvmOptions()) {
            int equals = option.indexOf('=');
            if (option.startsWith("-D") && equals > 0 && HiddenSecret.isProperty(option.substring(2, equals))) {
                hidden.add(option.substring(2));
            } else {
                options.add(option);
            }
        }
        if (!hidden.isEmpty()) {
            properties.put(HiddenSecret.PROPERTY, MemoryFile.of(hidden));
        }
        return new Settings(properties, settings.environment(), options);
    }
}
