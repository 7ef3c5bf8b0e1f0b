package org.jmca.core.profile;

import java.util.Locale;

/** The kinds of call that a profile tells apart. */
public enum Activity {
    COLLECTIVE,
    MESSAGE,
    AWAIT,
    QUIET,
    LOCK,
    MAILBOX,
    /** Puts, gets and atomics. */
    TRANSFER;

    /** Its name in recordings and reports. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
