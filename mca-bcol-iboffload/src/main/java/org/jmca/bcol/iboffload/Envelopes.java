package org.jmca.bcol.iboffload;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Envelope;

/**
 * All accesses to envelopes in messages. They are the JIT's longest work in an exchange, and apart from their callers
 * they are not compiled again each time that one of those is.
 */
final class Envelopes {
    private final Envelope probe = new Envelope();

    boolean isOne(MemorySegment buffer, long offset, int length) {
        try {
            read(probe, buffer, offset);
            return probe.size() == length;
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return false;
        }
    }

    static void read(Envelope into, MemorySegment buffer, long offset) {
        into.readFrom(buffer, offset);
    }

    static void merge(Envelope into, MemorySegment buffer, long offset) {
        into.merge(buffer, offset);
    }

    static void write(Envelope envelope, Fragment into) {
        envelope.writeTo(into.memory, 0);
        into.length = envelope.size();
    }
}
