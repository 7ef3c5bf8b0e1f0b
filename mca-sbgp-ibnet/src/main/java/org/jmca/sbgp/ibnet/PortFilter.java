package org.jmca.sbgp.ibnet;

import java.util.ArrayList;
import java.util.List;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.sbgp.RdmaPort;

/**
 * Which of its ports a PE may use. Hosts may differ in that, so each PE publishes its own.
 *
 * @param partitionKey without the membership bit, or 0 to let each port choose
 */
record PortFilter(List<String> include, List<String> exclude, int partitionKey) {
    private static final String INCLUDE = "sbgp.ibnet.if_include";
    private static final String EXCLUDE = "sbgp.ibnet.if_exclude";
    private static final String PKEY = "sbgp.ibnet.pkey";

    static void publish(Card card, Settings settings) {
        if (!settings.include.isEmpty()) {
            card.setTrait(INCLUDE, String.join(",", settings.include));
        }
        if (!settings.exclude.isEmpty()) {
            card.setTrait(EXCLUDE, String.join(",", settings.exclude));
        }
        if (settings.partitionKey != 0) {
            card.setTrait(PKEY, Integer.toString(settings.partitionKey));
        }
    }

    static PortFilter of(JobMap map, int pe) {
        String key = map.trait(pe, PKEY);
        return new PortFilter(
                names(map, pe, INCLUDE), names(map, pe, EXCLUDE), key == null ? 0 : Integer.parseInt(key));
    }

    boolean admits(RdmaPort port) {
        return include.isEmpty() ? !isListed(port, exclude) : isListed(port, include);
    }

    /** The names in the filter that fit none of these ports. */
    List<String> unmatchedNames(List<RdmaPort> ports) {
        List<String> left = new ArrayList<>(include.isEmpty() ? exclude : include);
        for (RdmaPort port : ports) {
            left.removeAll(List.of(port.device(), port.name()));
        }
        return left;
    }

    String parameter() {
        return include.isEmpty() ? "sbgp_ibnet_if_exclude" : "sbgp_ibnet_if_include";
    }

    private static boolean isListed(RdmaPort port, List<String> list) {
        return list.contains(port.device()) || list.contains(port.name());
    }

    private static List<String> names(JobMap map, int pe, String trait) {
        String text = map.trait(pe, trait);
        return text == null ? List.of() : List.of(text.split(",", -1));
    }
}
