package org.jmca.spml.ikrit.rma;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.protocol.Request;

/** The request of one put or get. */
public final class Transfer extends Request {
    /** Eight bytes for a single element on its way to or from a rail. */
    final MemorySegment scratch = Elements.allocate(Long.BYTES);

    /** What each reply of a get by message counts in {@link GetReplies}' window. */
    int replyCost;
}
