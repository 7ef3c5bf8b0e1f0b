package org.jmca.component.discovery;

import java.util.ServiceConfigurationError;

/** A plugin, or one provider in it, that could not be loaded. */
public record Rejected(String origin, String reason) {
    private static final int MAX_CAUSES = 4;

    /** Says in one line what foreign code has thrown. */
    public static String explain(Throwable thrown) {
        StringBuilder text = new StringBuilder(describe(thrown));
        Throwable cause = thrown.getCause();
        for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
            if (!(cause instanceof ClassNotFoundException) && text.indexOf(describe(cause)) < 0) {
                text.append(": ").append(describe(cause));
            }
        }
        return text.toString().replace('\n', ' ');
    }

    private static String describe(Throwable thrown) {
        String message = String.valueOf(thrown.getMessage());
        if (thrown instanceof UnsupportedClassVersionError) {
            return "it needs a newer Java; compile it with --release "
                    + Runtime.version().feature() + " (" + message + ")";
        }
        if (thrown instanceof NoClassDefFoundError && !message.contains(" ")) {
            return "it needs the class " + message.replace('/', '.')
                    + ", which is missing; put the plugin in a folder with the jars that it depends on";
        }
        return thrown instanceof ServiceConfigurationError || thrown instanceof BadPlugin ? message : thrown.toString();
    }
}
