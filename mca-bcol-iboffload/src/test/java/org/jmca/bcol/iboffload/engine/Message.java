package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.btl.Completion;

/** A message on its way. If it is {@code lent}, its payload is the sender's memory, read only when it arrives. */
record Message(
        int from,
        int to,
        int kind,
        long group,
        long step,
        long credits,
        long position,
        MemorySegment payload,
        Completion lent) {
    boolean isOn(Queue queue) {
        return kind == queue.index;
    }

    int length() {
        return (int) payload.byteSize();
    }
}
