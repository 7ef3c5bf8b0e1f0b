package com.example.traffic;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jmca.spi.btl.Completion;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;

/**
 * Counts what another endpoint accepts. Unless it is {@code direct} it offers neither mapping nor rails, so that the
 * protocols send everything as messages.
 */
record CountingEndpoint(Endpoint inner, LongAdder bytes, boolean direct) implements Endpoint {
    /** A message's four words, which are all that an atomic or a small put carries. */
    private static final int WORDS = 4 * Long.BYTES;

    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        return count(inner.trySend(tag, a, b, c, d, payload, offset, length), length);
    }

    @Override
    public boolean tryLend(
            int tag,
            long a,
            long b,
            long c,
            long d,
            MemorySegment payload,
            long offset,
            int length,
            Completion returned) {
        return count(inner.tryLend(tag, a, b, c, d, payload, offset, length, returned), length);
    }

    private boolean count(boolean accepted, int length) {
        if (accepted) {
            bytes.add(WORDS + length);
        }
        return accepted;
    }

    @Override
    public int maxPayload() {
        return inner.maxPayload();
    }

    @Override
    public boolean borrows(MemorySegment payload, int length) {
        return inner.borrows(payload, length);
    }

    @Override
    public boolean isMapped() {
        return direct && inner.isMapped();
    }

    @Override
    public MemorySegment map(int segment) {
        return inner.map(segment);
    }

    @Override
    public List<Rail> rails() {
        return direct ? inner.rails() : List.of();
    }

    @Override
    public void watch() {
        inner.watch();
    }

    @Override
    public String introduction() {
        return inner.introduction();
    }

    @Override
    public void introduce(String introduction) {
        inner.introduce(introduction);
    }
}
