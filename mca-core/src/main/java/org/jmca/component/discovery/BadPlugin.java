package org.jmca.component.discovery;

/** Says in words for the user why a plugin cannot be loaded. */
final class BadPlugin extends Exception {
    private static final long serialVersionUID = 1;

    BadPlugin(String reason) {
        super(reason, null, false, false);
    }
}
