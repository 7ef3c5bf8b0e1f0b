package org.jmca.sbgp.ibnet;

import java.util.Locale;

/** What the members of a group share. */
enum Level {
    SOCKET,
    NODE,
    SWITCH,
    FABRIC;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
