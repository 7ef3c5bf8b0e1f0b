package org.jmca.cli.bench;

import java.util.ArrayList;
import java.util.List;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;

/** The arrays of one measurement. Making and freeing them is collective. */
final class Operands {
    final Span<long[]> destination;
    final Span<long[]> source;

    private final Shmem shmem;
    private final List<LongArray> symmetric = new ArrayList<>();

    Operands(Shmem shmem, long length, boolean javaArrays) {
        this.shmem = shmem;
        destination = javaArrays ? javaArray(length) : symmetricArray(length);
        source = javaArrays ? javaArray(length) : symmetricArray(length);
        source.segment().fill((byte) 1);
    }

    /** The target of one-sided tests, which is symmetric whatever the local data is. */
    LongArray target() {
        return destination instanceof LongArray array ? array : symmetricArray(destination.length());
    }

    void free() {
        symmetric.forEach(LongArray::free);
    }

    private LongArray symmetricArray(long length) {
        symmetric.add(shmem.allocateLongs(length));
        return symmetric.getLast();
    }

    private static Span<long[]> javaArray(long length) {
        try {
            return Span.of(new long[Math.toIntExact(length)]);
        } catch (ArithmeticException | OutOfMemoryError e) {
            throw new ShmemException("there is no room for a Java array of " + length * Long.BYTES
                    + " bytes; choose smaller --sizes, or give the PEs a larger heap (-Xmx)");
        }
    }
}
