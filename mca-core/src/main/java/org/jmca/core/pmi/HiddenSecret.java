package org.jmca.core.pmi;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import org.jmca.component.SetupException;

/**
 * How {@code mca} gives a PE the parameter {@code pmi_tcp_secret}. A JVM's arguments, system properties and environment
 * are in any default recording of Flight Recorder's. So the properties and variables that set the secret go in a file
 * in memory, each as {@code NAME=VALUE} and a zero byte.
 */
public final class HiddenSecret {
    /** The system property with that file's path. */
    public static final String PROPERTY = "jmca.hidden";

    private static final String PROPERTY_PREFIX = "mca.";
    private static final String VARIABLE_PREFIX = "MCA_";

    private HiddenSecret() {}

    public static boolean isProperty(String name) {
        return setsSecret(name, PROPERTY_PREFIX);
    }

    public static boolean isVariable(String name) {
        return setsSecret(name, VARIABLE_PREFIX);
    }

    /** Puts the file's settings back where they were, if the properties name one. */
    public static void restore(Map<String, String> environment, Map<String, String> properties) {
        String file = properties.get(PROPERTY);
        if (file == null) {
            return;
        }
        for (String setting : read(file).split("\0", -1)) {
            String[] parts = setting.split("=", 2);
            if (parts.length == 2) {
                (isVariable(parts[0]) ? environment : properties).put(parts[0], parts[1]);
            }
        }
    }

    private static boolean setsSecret(String name, String prefix) {
        return name.startsWith(prefix)
                && name.substring(prefix.length())
                        .strip()
                        .toLowerCase(Locale.ROOT)
                        .matches("pmi[_.-]tcp[_.-]secret");
    }

    /** It decodes as the JVM does its arguments, since another PE of the job may get the secret in those. */
    private static String read(String file) {
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readAllBytes(), Charset.forName(System.getProperty("sun.jnu.encoding")));
        } catch (IOException e) {
            throw new SetupException("cannot read the secret that mca has passed on, in " + e.getMessage()
                    + ". Where a wrapper changes the user or hides other processes, set pmi_tcp_secret_file instead.");
        }
    }
}
