package org.jmca.component;

/**
 * A mistake in the settings or the installation that stops start-up. Users see its message alone, so it names the
 * cause and the remedy. Anything else that a component throws only takes that component out.
 */
public final class SetupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one with the whole text for the user. */
    public SetupException(String message) {
        super(message);
    }
}
