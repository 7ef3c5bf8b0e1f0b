package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.fixtures.Packet;

/** Reads and forges the engine's messages. */
final class Messages {
    private Messages() {}

    /** A message for group 1 on PE 1. */
    static Packet forge(int from, int kind, long step, long credits, long position, MemorySegment payload) {
        return new Packet(from, 1, "bcol/iboffload", kind, 1, step, credits, position, payload);
    }

    static boolean isOn(Packet message, Queue queue) {
        return message.kind() == queue.index;
    }

    static long credits(Packet message) {
        return message.c();
    }
}
