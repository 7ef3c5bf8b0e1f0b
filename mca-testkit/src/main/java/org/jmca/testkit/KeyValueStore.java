package org.jmca.testkit;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.LongAdder;
import org.jmca.component.SetupException;

/** What the PEs of a test job publish at start-up. A value is hidden until the next fence, as a launcher may do. */
final class KeyValueStore {
    private final Map<String, Entry> fenced = new ConcurrentHashMap<>();
    private final Map<String, Entry> unfenced = new HashMap<>();
    private final LongAdder lookups = new LongAdder();
    private final Phaser fences;
    private volatile String whyBroken = "";

    private record Entry(int pe, String value) {}

    KeyValueStore(int nPes) {
        fences = new Phaser(nPes) {
            @Override
            protected boolean onAdvance(int phase, int parties) {
                publish();
                return false;
            }
        };
    }

    synchronized void put(int pe, String key, String value) {
        if (fenced.containsKey(key) || unfenced.putIfAbsent(key, new Entry(pe, value)) != null) {
            throw new IllegalArgumentException("the key " + key + " was put twice");
        }
    }

    void fence() {
        int phase = fences.arrive();
        int next = fences.awaitAdvance(phase);
        // A fence that all had reached counts, even if it was broken before this thread woke up.
        if (phase < 0 || (next & Integer.MAX_VALUE) == phase) {
            throw new SetupException("the job cannot start: " + whyBroken);
        }
    }

    String get(int pe, String key) {
        lookups.increment();
        Entry entry = fenced.get(key);
        if (entry == null || entry.pe != pe) {
            throw new SetupException("PE " + pe + " put no key " + key + " before the last fence");
        }
        return entry.value;
    }

    /** Fails every fence that is not complete, since somebody will never reach it. */
    synchronized void breakFences(String why) {
        if (!fences.isTerminated()) {
            whyBroken = why;
            fences.forceTermination();
        }
    }

    long lookups() {
        return lookups.sum();
    }

    private synchronized void publish() {
        fenced.putAll(unfenced);
        unfenced.clear();
    }
}
