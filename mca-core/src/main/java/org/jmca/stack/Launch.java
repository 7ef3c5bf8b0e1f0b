package org.jmca.stack;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntConsumer;
import org.jmca.component.Component;
import org.jmca.core.pmi.HiddenSecret;
import org.jmca.core.pmi.LaunchClaim;

/**
 * The surroundings in which {@code Shmem.init} and {@code Shmem.run} start a stack: normally this process's. A test kit
 * {@linkplain #run runs} each simulated PE in surroundings of its own.
 *
 * @param environment the environment variables
 * @param properties the system properties; {@code mca.NAME} sets a parameter
 * @param components fresh instances to use beside those that are discovered
 * @param exit what ends this PE with a status. If it returns, the PE's calls throw from then on.
 */
public record Launch(
        Map<String, String> environment,
        Map<String, String> properties,
        List<Component<?>> components,
        IntConsumer exit) {
    /** The environment variable that puts a PE on a pretended host of that name. */
    public static final String HOST_VARIABLE = "JMCA_HOST";

    /**
     * With 0, 1, 2... appended, the environment variables that hold {@code NAME=VALUE} of a system property. That is
     * how {@code mca} reaches a JVM whose command line is not its own.
     */
    public static final String PROPERTY_VARIABLE = "JMCA_PROPERTY_";

    private static final ScopedValue<Launch> CURRENT = ScopedValue.newInstance();

    /** Copies the collections. */
    public Launch {
        environment = Map.copyOf(environment);
        properties = Map.copyOf(properties);
        components = List.copyOf(components);
    }

    /**
     * The surroundings that this thread {@linkplain #run runs} in, or else the process's own. Those lack the launcher's
     * variables if the process descends from a PE.
     */
    public static Launch current() {
        if (CURRENT.isBound()) {
            return CURRENT.get();
        }
        Properties system = System.getProperties();
        Map<String, String> properties = handedDown(System.getenv());
        for (String name : system.stringPropertyNames()) {
            properties.put(name, system.getProperty(name, ""));
        }
        Map<String, String> environment = new HashMap<>(LaunchClaim.take(System.getenv()));
        HiddenSecret.restore(environment, properties);
        return new Launch(environment, properties, List.of(), System::exit);
    }

    private static Map<String, String> handedDown(Map<String, String> environment) {
        Map<String, String> properties = new HashMap<>();
        String pair;
        for (int i = 0; (pair = environment.get(PROPERTY_VARIABLE + i)) != null; i++) {
            String[] parts = pair.split("=", 2);
            properties.put(parts[0], parts.length == 2 ? parts[1] : "");
        }
        return properties;
    }

    /** Runs code on this thread in these surroundings. */
    public void run(Runnable code) {
        ScopedValue.where(CURRENT, this).run(code);
    }
}
