package org.jmca.testkit.semantics.support;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Team;

/** What one check has on one PE. */
public final class Pe {
    /** The most bytes that ride in the exchange that opens a collective. */
    public static final int INLINE_BYTES = 480;

    public final Shmem shmem;
    public final Team world;
    public final Buffers buffers;
    public final int me;
    public final int count;
    public final int scale;

    /** The same numbers on every PE, as long as all draw alike. */
    public final SplittableRandom common;

    /** Numbers that differ between PEs. */
    public final SplittableRandom own;

    public Pe(Shmem shmem, Buffers buffers, long seed, int scale) {
        this.shmem = shmem;
        this.world = shmem.world();
        this.buffers = buffers;
        this.me = shmem.myPe();
        this.count = shmem.nPes();
        this.scale = scale;
        this.common = new SplittableRandom(seed);
        this.own = new SplittableRandom(common.nextLong() + me);
    }

    public static int maxBytes(int scale) {
        return 20 * 1024 * scale * scale;
    }

    public int maxBytes() {
        return maxBytes(scale);
    }

    /** The PE that many places on in the ring; backwards for a negative distance. */
    public int after(int distance) {
        return Math.floorMod(me + distance, count);
    }

    /** Sizes in bytes from 0 to the most, at and around the powers of two where protocols tend to change. */
    public List<Integer> sizes() {
        List<Integer> sizes = new ArrayList<>(List.of(0, 8, 8 + common.nextInt(200), INLINE_BYTES, INLINE_BYTES + 8));
        for (int power = 1024; power < maxBytes(); power *= 2) {
            sizes.add(power + 8 * common.nextInt(-1, 2));
        }
        sizes.add(maxBytes() - common.nextInt(100));
        return sizes;
    }

    /** A size in bytes, small more often than large. */
    public static int anySize(SplittableRandom random, int most) {
        return random.nextInt(1 + (most >> random.nextInt(10)));
    }

    public static <T> T pick(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A span of any kind that holds these elements. PEs choose different kinds. */
    public <A> Buffer<A> buffer(Type<A> type, long[] bits) {
        return buffers.make(type, pick(own, Buffers.ALL_KINDS), bits);
    }

    /** Like {@link #buffer}, of a kind that async calls take. */
    public <A> Buffer<A> sharedBuffer(Type<A> type, long[] bits) {
        return buffers.make(type, pick(own, Buffers.SHARED_KINDS), bits);
    }
}
