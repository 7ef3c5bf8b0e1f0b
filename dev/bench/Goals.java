// Measures what the comparison with the C libraries does not. Run it through dev/bench/goals.

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.jmca.shmem.*;

static final int STEPS = 20_000;
static final int ROUNDS = 300;
static final long WARM_UP_NANOS = 500_000_000;
static long sink;

void main(String[] args) {
    Shmem.run(shmem -> {
        switch (args[0]) {
            case "allocation" -> allocation(shmem);
            case "plain" -> neighbours(shmem);
            case "mixed" -> {
                useEverything(shmem);
                neighbours(shmem);
            }
            case "background" -> background(shmem);
            case "idle" -> idle(shmem);
            default -> throw new IllegalArgumentException("unknown goal " + args[0]);
        }
    });
}

/** Small operations between PEs 0 and 1. Each runs a given number of steps. */
Map<String, IntConsumer> smallOperations(Shmem shmem, Team pair) {
    LongArray cells = shmem.allocateLongs(1024);
    boolean first = shmem.myPe() == 0;
    Map<String, IntConsumer> operations = new LinkedHashMap<>();
    operations.put("put", steps -> {
        for (int i = 0; first && i < steps; i++) cells.on(1).put(i & 1023, i);
        shmem.quiet();
    });
    operations.put("get", steps -> {
        for (int i = 0; first && i < steps; i++) sink += cells.on(1).get(i & 1023);
    });
    operations.put("xor", steps -> {
        for (int i = 0; first && i < steps; i++) cells.on(1).xor(i & 1023, i);
        shmem.quiet();
    });
    operations.put("fetch_add", steps -> {
        for (int i = 0; first && i < steps; i++) sink += cells.on(1).getAndAdd(0, 1);
    });
    operations.put("barrier", steps -> {
        for (int i = 0; i < steps; i++) {
            shmem.quiet();
            pair.sync();
        }
    });
    operations.put("allreduce", steps -> {
        for (int i = 0; i < steps; i++) sink += pair.allReduce(1L, Op.SUM);
    });
    return operations;
}

/** Bytes allocated by all of PE 0's and PE 1's threads, for each operation. */
void allocation(Shmem shmem) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Team pair = shmem.world();
    Map<String, IntConsumer> operations = smallOperations(shmem, pair);
    // A stream of puts makes too few system calls for the JIT to get to them, and until then each leaves 40 bytes.
    operations.values().forEach(operation -> warmUp(pair, operation));
    operations.forEach((name, operation) -> {
        warmUp(pair, operation);
        long before = threads.getTotalThreadAllocatedBytes();
        operation.accept(STEPS);
        pair.sync();
        long bytes = pair.allReduce(threads.getTotalThreadAllocatedBytes() - before, Op.SUM);
        print(shmem, name, (double) bytes / STEPS);
    });
}

/**
 * Nanoseconds for each operation between PEs 0 and 1, while any other PEs sleep. A busy host slows a core by half for
 * seconds at a time, so the operations take turns over several seconds, and each one's fastest batch counts.
 */
void neighbours(Shmem shmem) {
    Team pair = shmem.world().split(shmem.myPe() / 2, 0);
    Map<String, IntConsumer> operations = smallOperations(shmem, pair);
    if (shmem.myPe() < 2) {
        operations.values().forEach(operation -> warmUp(pair, operation));
        Map<String, Double> fastest = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            operations.forEach((name, operation) -> {
                pair.sync();
                long start = System.nanoTime();
                operation.accept(STEPS);
                fastest.merge(name, (double) (System.nanoTime() - start) / STEPS, Math::min);
            });
        }
        fastest.forEach((name, nanos) -> print(shmem, name, nanos));
    }
}

/** Shows the JIT every array type, kind of span and transport, as a real program would. */
void useEverything(Shmem shmem) {
    LongArray longs = shmem.allocateLongs(64);
    IntArray ints = shmem.allocateInts(64);
    DoubleArray doubles = shmem.allocateDoubles(64);
    FloatArray floats = shmem.allocateFloats(64);
    ByteArray bytes = shmem.allocateBytes(64);
    for (int i = 0; i < 6_000; i++) {
        int pe = i % shmem.nPes();
        longs.on(pe).put(0, longs.on(pe).get(1) + longs.on(pe).getAndAdd(2, 1));
        ints.on(pe).put(0, ints.on(pe).get(1) + ints.on(pe).getAndAdd(2, 1));
        longs.on(pe).xor(3, i);
        ints.on(pe).xor(3, i);
        doubles.on(pe).put(0, doubles.on(pe).get(1));
        floats.on(pe).put(0, floats.on(pe).get(1));
        bytes.on(pe).put(0, bytes.on(pe).get(1));
        longs.on(pe).put(8, Span.of(new long[8]));
        ints.on(pe).put(8, Span.of(new int[8]));
        doubles.on(pe).put(8, doubles.slice(32, 8));
        floats.on(pe).put(8, Span.of(new float[8]));
        bytes.on(pe).put(8, Span.of(new byte[8]));
        shmem.barrier();
        sink += shmem.world().allReduce(1L, Op.SUM);
    }
}

/** Milliseconds from the start of a 1 MiB allReduceAsync to its callback, while the caller sleeps. */
void background(Shmem shmem) throws InterruptedException {
    DoubleArray data = shmem.allocateDoubles(1 << 17);
    double[] took = new double[21];
    for (int r = 0; r < took.length; r++) {
        shmem.barrier();
        long start = System.nanoTime();
        var end = shmem.world().allReduceAsync(data, data, Op.SUM).thenApply(_ -> System.nanoTime());
        Thread.sleep(r == 0 ? 1000 : 100);
        if (!end.isDone()) {
            throw new IllegalStateException("the allreduce did not finish while its caller slept");
        }
        took[r] = (end.join() - start) / 1e6;
    }
    Arrays.sort(took);
    print(shmem, "allreduce_1MiB", took[took.length / 2]);
}

/** The CPU time of all PEs while PE 0 sleeps and the others wait for it, once the JIT has had time to finish. */
void idle(Shmem shmem) throws InterruptedException {
    Duration window = Duration.ofSeconds(5);
    long used = 0;
    for (int round = 0; round < 2; round++) {
        long before = cpuNanos();
        if (shmem.myPe() == 0) {
            Thread.sleep(window);
        }
        shmem.barrier();
        used = cpuNanos() - before;
    }
    print(shmem, "idle", 100.0 * shmem.world().allReduce(used, Op.SUM) / shmem.nPes() / window.toNanos());
}

long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
}

void warmUp(Team pair, IntConsumer operation) {
    long start = System.nanoTime();
    do {
        operation.accept(STEPS / 10);
    } while (pair.allReduce(System.nanoTime() - start, Op.MAX) < WARM_UP_NANOS);
}

void print(Shmem shmem, String name, double value) {
    if (shmem.myPe() == 0) {
        IO.println(String.format(Locale.ROOT, "%s %.2f", name, value));
    }
}
