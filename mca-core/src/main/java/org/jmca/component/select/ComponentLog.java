package org.jmca.component.select;

import org.jmca.component.Log;
import org.jmca.component.config.Sources;

/** Writes to the System.Logger {@code org.jmca.FRAMEWORK.COMPONENT}, which a quiet job never loads. */
record ComponentLog(String component, int verbose, SelectorState state) implements Log {
    ComponentLog {
        // The JDK's backend takes two lines for a message. Only under the mca command is that ours to change.
        if (verbose > 0 && System.getProperty(Sources.HOME_PROPERTY) != null) {
            System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%1$tT.%1$tL %5$s%6$s%n");
        }
    }

    @Override
    public boolean enabled(int verbosity) {
        return verbosity <= verbose;
    }

    @Override
    public void log(int verbosity, String message) {
        if (enabled(verbosity)) {
            // Always INFO: the user has asked through the parameter, and should not have to ask the backend too.
            System.getLogger("org.jmca." + component.replace('/', '.'))
                    .log(System.Logger.Level.INFO, state.logLabel + component + ": " + message.replace('\n', ' '));
        }
    }

    @Override
    public void warn(String message) {
        state.diagnostics.warn(component + ": " + message);
    }
}
