// The integer sort (IS) of the NAS Parallel Benchmarks. Ten times over, the PEs put each key to the PE that owns its
// range, and rank the keys there. The result is checked against the published ranks.
//
//   mca run -n 4 examples/IntegerSort.java [S|W|A]

import org.jmca.shmem.IntArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

static final int ITERATIONS = 10;
static final int PROBES = 5;
static final int BUCKET_BITS = 10;
static final int BUCKETS = 1 << BUCKET_BITS;

/** A problem class with its published ranks. With each iteration the first {@code rising} rise, and the rest fall. */
record Problem(String name, int size, int keyBits, List<Integer> indices, List<Integer> ranks, int rising,
        int risingFrom, int fallingFrom) {
    int expectedRank(int probe, int iteration) {
        return ranks.get(probe) + (probe < rising ? iteration - risingFrom : fallingFrom - iteration);
    }
}

static final Map<String, Problem> PROBLEMS = Map.of(
        "S", new Problem("S", 1 << 16, 11,
                List.of(48427, 17148, 23627, 62548, 4431), List.of(0, 18, 346, 64917, 65463), 3, 0, 0),
        "W", new Problem("W", 1 << 20, 16,
                List.of(357773, 934767, 875723, 898999, 404505), List.of(1249, 11698, 1039987, 1043896, 1048018), 2, 2, 0),
        "A", new Problem("A", 1 << 23, 19,
                List.of(2112377, 662041, 5336171, 3642833, 4250760), List.of(104, 17523, 123928, 8288932, 8388264), 3, 1, 1));

void main(String[] args) {
    Problem problem = PROBLEMS.get(args.length == 0 ? "W" : String.join(" ", args).toUpperCase(Locale.ROOT));
    Shmem.run(shmem -> {
        if (problem == null) {
            quit(shmem, 2, "usage: IntegerSort [S|W|A]   (the problem class; W by default)");
        }
        Sorter sorter = new Sorter(shmem, problem);
        sorter.iterate(1); // The benchmark's untimed warm-up.

        shmem.barrier();
        long start = System.nanoTime();
        long matches = 0;
        for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
            matches += sorter.iterate(iteration);
        }
        matches = shmem.world().allReduce(matches, Op.SUM);
        double seconds = (System.nanoTime() - start) / 1e9;

        boolean sorted = sorter.sortsAllKeys();
        if (matches != ITERATIONS * PROBES || !sorted) {
            quit(shmem, 1, "IntegerSort FAILED: " + matches + " of 50 ranks match; sorted: " + sorted);
        }
        if (shmem.myPe() == 0) {
            System.out.printf(Locale.ROOT, "IntegerSort class %s: %d keys, %d PEs, %.3f s, %.1f Mkeys/s, verified%n",
                    problem.name(), problem.size(), shmem.nPes(), seconds, ITERATIONS * 1e-6 * problem.size() / seconds);
        }
    });
}

/** Ends the job with one message. The other PEs wait for that in the barrier. */
static void quit(Shmem shmem, int status, String message) {
    if (shmem.myPe() == 0) {
        System.err.println(message);
        shmem.exit(status);
    }
    shmem.barrier();
}

/** One PE's share of the work. */
static final class Sorter {
    final Shmem shmem;
    final Team world;
    final Problem problem;
    final int bucketShift;
    final int firstIndex;
    final int[] keys;
    final int[] bucketed;
    // PE p owns the buckets from firstBucket[p] up to firstBucket[p + 1].
    final int[] firstBucket;
    // Over all PEs: how many keys are in lower buckets.
    final int[] belowBucket = new int[BUCKETS + 1];
    IntArray inbox;
    int received;
    int lowestKey;
    // For each key that this PE owns, from lowestKey on: how many of the received keys are lower.
    int[] belowKey;

    Sorter(Shmem shmem, Problem problem) {
        this.shmem = shmem;
        this.world = shmem.world();
        this.problem = problem;
        bucketShift = problem.keyBits() - BUCKET_BITS;
        firstIndex = (int) ((long) problem.size() * shmem.myPe() / shmem.nPes());
        int endIndex = (int) ((long) problem.size() * (shmem.myPe() + 1) / shmem.nPes());
        keys = generateKeys(firstIndex, endIndex - firstIndex, problem.keyBits());
        bucketed = new int[keys.length];
        firstBucket = new int[shmem.nPes() + 1];
    }

    /** Ranks all keys, and returns how many of the published ranks this PE has confirmed. */
    int iterate(int iteration) {
        setKey(iteration, iteration);
        setKey(iteration + ITERATIONS, (1 << problem.keyBits()) - iteration);

        int[] starts = groupByBucket();
        // One reduction sums the buckets' starts and hands round the probed keys.
        int[] shared = Arrays.copyOf(starts, BUCKETS + 1 + PROBES);
        for (int probe = 0; probe < PROBES; probe++) {
            int index = problem.indices().get(probe) - firstIndex;
            shared[BUCKETS + 1 + probe] = index >= 0 && index < keys.length ? keys[index] : 0;
        }
        world.allReduce(Span.of(shared), Span.of(shared), Op.SUM);
        System.arraycopy(shared, 0, belowBucket, 0, BUCKETS + 1);

        dealBuckets();
        putToOwners(starts);
        rankReceivedKeys();
        return confirmedRanks(Arrays.copyOfRange(shared, BUCKETS + 1, shared.length), iteration);
    }

    void setKey(int index, int key) {
        if (index >= firstIndex && index < firstIndex + keys.length) {
            keys[index - firstIndex] = key;
        }
    }

    /** Fills {@code bucketed}, and returns where each bucket starts in it. */
    int[] groupByBucket() {
        int[] starts = new int[BUCKETS + 1];
        for (int key : keys) {
            starts[(key >> bucketShift) + 1]++;
        }
        accumulate(starts);
        int[] next = starts.clone();
        for (int key : keys) {
            bucketed[next[key >> bucketShift]++] = key;
        }
        return starts;
    }

    /** Gives each PE a run of buckets with about the same number of keys. All PEs work out the same deal. */
    void dealBuckets() {
        int largest = 0;
        for (int pe = 1, bucket = 0; pe <= shmem.nPes(); pe++) {
            while (belowBucket[bucket] < (long) problem.size() * pe / shmem.nPes()) {
                bucket++;
            }
            firstBucket[pe] = bucket;
            largest = Math.max(largest, belowBucket[bucket] - belowBucket[firstBucket[pe - 1]]);
        }
        if (inbox == null || inbox.length() < largest) {
            inbox = shmem.allocateInts(largest + largest / 8);
        }
    }

    void putToOwners(int[] starts) {
        int[] counts = new int[shmem.nPes()];
        Arrays.setAll(counts, pe -> starts[firstBucket[pe + 1]] - starts[firstBucket[pe]]);
        // In each inbox, this PE's keys follow those of the lower PEs.
        int[] offsets = new int[shmem.nPes()];
        world.exclusiveScan(Span.of(offsets), Span.of(counts), Op.SUM);
        for (int step = 0; step < shmem.nPes(); step++) {
            int pe = (shmem.myPe() + step) % shmem.nPes();
            inbox.on(pe).putAsync(offsets[pe], Span.of(bucketed).slice(starts[firstBucket[pe]], counts[pe]));
        }
        shmem.barrier();
    }

    void rankReceivedKeys() {
        int from = firstBucket[shmem.myPe()];
        int to = firstBucket[shmem.myPe() + 1];
        received = belowBucket[to] - belowBucket[from];
        lowestKey = from << bucketShift;
        belowKey = new int[((to - from) << bucketShift) + 1];
        int[] block = new int[4096];
        for (int done = 0; done < received; done += block.length) {
            int count = Math.min(block.length, received - done);
            Span.of(block).slice(0, count).copyFrom(inbox.slice(done, count));
            tally(block, count);
        }
        accumulate(belowKey);
    }

    void tally(int[] block, int count) {
        for (int i = 0; i < count; i++) {
            belowKey[block[i] - lowestKey + 1]++;
        }
    }

    int confirmedRanks(int[] probedKeys, int iteration) {
        int belowMine = belowBucket[firstBucket[shmem.myPe()]];
        int confirmed = 0;
        for (int probe = 0; probe < PROBES; probe++) {
            int slot = probedKeys[probe] - lowestKey;
            boolean mine = slot >= 0 && slot < belowKey.length - 1;
            if (mine && belowMine + belowKey[slot] == problem.expectedRank(probe, iteration)) {
                confirmed++;
            }
        }
        return confirmed;
    }

    /** Places the keys by their last ranks, and checks that they ascend across the PEs and that none was changed. */
    boolean sortsAllKeys() {
        int[] sorted = new int[received];
        for (int key : inbox.slice(0, received).toArray()) {
            sorted[belowKey[key - lowestKey]++] = key;
        }
        int[] previous = {received == 0 ? 0 : sorted[received - 1]};
        world.exclusiveScan(Span.of(previous), Span.of(previous), Op.MAX);
        long descents = 0;
        for (int i = 0; i < received; i++) {
            descents += sorted[i] < (i == 0 ? previous[0] : sorted[i - 1]) ? 1 : 0;
        }
        long allDescents = world.allReduce(descents, Op.SUM);
        long lost = world.allReduce(checksum(keys) - checksum(sorted), Op.SUM);
        return allDescents == 0 && lost == 0;
    }
}

static void accumulate(int[] counts) {
    for (int i = 1; i < counts.length; i++) {
        counts[i] += counts[i - 1];
    }
}

static long checksum(int[] keys) {
    long sum = 0;
    for (int key : keys) {
        sum += (key + 1L) * (key + 1L);
    }
    return sum;
}

/** The benchmark's keys from an index on. Each scales the sum of four draws of a 46-bit generator. */
static int[] generateKeys(int firstIndex, int count, int keyBits) {
    long multiplier = 1220703125;
    long mask = (1L << 46) - 1;
    long x = 314159265;
    for (long skip = 4L * firstIndex, power = multiplier; skip > 0; skip >>= 1, power *= power) {
        x = skip % 2 == 1 ? x * power : x;
    }
    int[] keys = new int[count];
    for (int i = 0; i < count; i++) {
        long sum = 0;
        for (int draw = 0; draw < 4; draw++) {
            x = (x * multiplier) & mask;
            sum += x;
        }
        keys[i] = (int) (sum >> (48 - keyBits));
    }
    return keys;
}
