package org.jmca.spml.ikrit;

import java.time.Duration;
import org.jmca.spi.protocol.RequestPool;

/** The parameters' values. {@link IkritComponent#register} says what each means. */
record Settings(int smallestJob, int relays, RequestPool.Size pools, MessageLimits messages) {
    record MessageLimits(long buffer, long longest, Duration deadlockTimeout) {}
}
