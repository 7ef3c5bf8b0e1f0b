package org.jmca.component.select;

import org.jmca.component.Log;

/** Writes to the System.Logger {@code org.jmca.FRAMEWORK.COMPONENT}, which a quiet job never loads. */
record ComponentLog(String component, int verbose, Shared shared) implements Log {
    @Override
    public boolean enabled(int verbosity) {
        return verbosity <= verbose;
    }

    @Override
    public void log(int verbosity, String message) {
        if (enabled(verbosity)) {
            // Always INFO: the user has asked through the parameter, and should not have to ask the backend too.
            System.getLogger("org.jmca." + component.replace('/', '.'))
                    .log(System.Logger.Level.INFO, shared.logLabel + component + ": " + message.replace('\n', ' '));
        }
    }

    @Override
    public void warn(String message) {
        shared.diagnostics.warn(component + ": " + message);
    }
}
