package org.jmca.core.team;

import org.jmca.core.collective.Operation;
import org.jspecify.annotations.Nullable;

/** The exchanges that make up one collective call, for whoever drives them. Most calls have one. */
public interface Exchanges {
    /** Begins the next exchange, and returns the operation that moves its data, if there is any. */
    @Nullable
    Operation begin();

    /** Follows the end of an exchange, and returns whether another one is due. */
    default boolean proceed() {
        return false;
    }

    /** Lets go of the application's memory. */
    default void release() {}
}
