package org.jmca.component.discovery;

import java.net.URI;
import java.security.CodeSource;
import org.jmca.component.Component;

/** A component that has been constructed, and nothing more. */
public record Found(Component<?> component) {
    /** The jar or folder that it came from. */
    public String origin() {
        return originOf(component.getClass());
    }

    static String originOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null) {
            return type.getModule().toString();
        }
        String url = source.getLocation().toString();
        try {
            return url.startsWith("file:/") ? URI.create(url).getPath() : url;
        } catch (IllegalArgumentException unescaped) {
            return url;
        }
    }
}
