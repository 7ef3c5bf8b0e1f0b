package org.jmca.core.profile;

import java.util.concurrent.CompletableFuture;

/** What the profiler asks of an async call. */
public interface AsyncCall {
    Activity activity();

    CompletableFuture<?> toCompletableFuture();

    default boolean hasDependents() {
        return toCompletableFuture().getNumberOfDependents() > 0;
    }

    /** Tells a wait whom this call is with. */
    void describe(Call wait);

    /** The bytes that were not known, and so not counted, when the call started. */
    default long bytesReceived() {
        return 0;
    }
}
