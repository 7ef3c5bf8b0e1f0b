package org.jmca.spi.protocol;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One object for each PE, made on first use, so that a large job pays only for the peers that it talks to. Any context
 * may use it.
 *
 * @param <T> the state that is kept for a peer
 */
public final class PeerTable<T> {
    private final AtomicReferenceArray<@Nullable T> entries;
    private final IntFunction<T> factory;

    /** The factory is given a PE's number. It runs once for each PE, and must not wait. */
    public PeerTable(int nPes, IntFunction<T> factory) {
        this.entries = new AtomicReferenceArray<>(nPes);
        this.factory = factory;
    }

    /** Returns a PE's entry, and makes it if there is none. */
    public T get(int pe) {
        T entry = entries.get(pe);
        return entry != null ? entry : create(pe);
    }

    /** Returns a PE's entry if it has been made. Any number is safe to ask for. */
    public @Nullable T find(long pe) {
        return pe >= 0 && pe < entries.length() ? entries.get((int) pe) : null;
    }

    private synchronized T create(int pe) {
        T entry = entries.get(pe);
        if (entry == null) {
            entry = factory.apply(pe);
            entries.set(pe, entry);
        }
        return entry;
    }
}
