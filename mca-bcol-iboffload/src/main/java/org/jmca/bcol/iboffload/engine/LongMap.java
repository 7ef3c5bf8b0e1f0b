package org.jmca.bcol.iboffload.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map whose look-ups box nothing, and whose size is that of its contents. It is for maps that rarely change. */
final class LongMap<V> {
    private final List<V> values = new ArrayList<>();
    private long[] keys = new long[4];

    @Nullable
    V get(long key) {
        int at = find(key);
        return at < 0 ? null : values.get(at);
    }

    /** Adds a key that is absent. */
    void add(long key, V value) {
        int at = -find(key) - 1;
        if (values.size() == keys.length) {
            keys = Arrays.copyOf(keys, 2 * keys.length);
        }
        System.arraycopy(keys, at, keys, at + 1, values.size() - at);
        keys[at] = key;
        values.add(at, value);
    }

    void remove(long key) {
        int at = find(key);
        if (at >= 0) {
            values.remove(at);
            System.arraycopy(keys, at + 1, keys, at, values.size() - at);
        }
    }

    List<V> values() {
        return values;
    }

    private int find(long key) {
        return Arrays.binarySearch(keys, 0, values.size(), key);
    }
}
