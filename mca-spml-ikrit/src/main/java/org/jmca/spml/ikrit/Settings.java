package org.jmca.spml.ikrit;

import java.time.Duration;

/** The parameters' values. {@link IkritComponent#register} says what each means. */
record Settings(
        int smallestJob,
        int relays,
        int poolStart,
        int poolMax,
        int poolStep,
        long messageBuffer,
        long maxMessage,
        Duration deadlockTimeout) {}
