package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.protocol.Request;
import org.jmca.spi.spml.Route;
import org.jspecify.annotations.Nullable;

/** The request of one put or get. */
public final class Transfer extends Request {
    /** Eight bytes for a single element on its way to or from a rail. */
    final MemorySegment scratch = Elements.allocate(Long.BYTES);

    /** What each reply of a get by message counts in {@link GetReplies}' window. */
    int replyCost;

    private Route.@Nullable Arrivals arrivals;
    private int elements;

    /** Makes this a piece of a gather, whose caller waits for all pieces at once. */
    void reportTo(Route.Arrivals listener, int count) {
        detach(null);
        arrivals = listener;
        elements = count;
    }

    @Override
    protected void ended(@Nullable String refusal) {
        Route.Arrivals listener = arrivals;
        if (listener != null) {
            arrivals = null;
            listener.arrived(elements, refusal);
        }
    }
}
