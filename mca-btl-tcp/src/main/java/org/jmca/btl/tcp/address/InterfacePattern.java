package org.jmca.btl.tcp.address;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code if_include} or {@code if_exclude}.
 *
 * @param subnet null if the text is an interface's name
 */
public record InterfacePattern(String text, @Nullable Subnet subnet) {
    public static List<InterfacePattern> parseAll(List<String> texts) {
        List<InterfacePattern> patterns = new ArrayList<>();
        for (String text : texts) {
            patterns.add(parse(text));
        }
        return patterns;
    }

    private static InterfacePattern parse(String text) {
        // Names may hold dots and a colon (eth0.7, eth0:1), but never a slash.
        if (!text.contains("/") && !text.matches("[0-9.]+|.*:.*:.*")) {
            return new InterfacePattern(text, null);
        }
        try {
            return new InterfacePattern(text, Subnet.parse(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'" + text + "' is no subnet; give interface names, or subnets such as 10.1.0.0/16 or fd00::/64",
                    e);
        }
    }

    boolean matches(LocalAddress local) {
        return subnet == null ? text.equals(local.interfaceName()) : subnet.contains(local.ip());
    }
}
