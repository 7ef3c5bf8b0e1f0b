import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Phaser;
import java.util.stream.LongStream;

/**
 * What examples/PageRank.java is measured against: its random graph and its iteration, on two threads of one JVM and
 * without JMCA. It prints the median milliseconds of an iteration, and the highest rank so that the results can be
 * compared. With "shared" both threads add to one array atomically, as the example's PEs do. With "private" each adds to
 * a whole array of its own, which needs no atomics but memory for every node on every thread.
 */
public class PageRankThreads {
    private static final int THREADS = 2;
    private static final int ITERATIONS = 41;
    private static final double DAMPING = 0.85;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(double[].class);

    private final boolean shared;
    private final int nodes;
    private final int[] firstEdge;
    private final int[] targets;
    private final double[] ranks;
    private final double[][] inflows;
    private final double[] dangling = new double[THREADS];
    private final double[] millis = new double[ITERATIONS];
    private final Phaser barrier = new Phaser(THREADS);

    private PageRankThreads(boolean shared, int edges) {
        this.shared = shared;
        nodes = Math.ceilDiv(edges, 16);
        SplittableRandom random = new SplittableRandom(1);
        long[] sorted = LongStream.generate(() -> (long) random.nextInt(nodes) << 32 | random.nextInt(nodes))
                .limit(edges)
                .sorted()
                .toArray();
        targets = Arrays.stream(sorted).mapToInt(edge -> (int) edge).toArray();
        firstEdge = new int[nodes + 1];
        Arrays.stream(sorted).forEach(edge -> firstEdge[(int) (edge >> 32) + 1]++);
        Arrays.parallelPrefix(firstEdge, Integer::sum);
        ranks = new double[nodes];
        Arrays.fill(ranks, 1.0 / nodes);
        inflows = new double[shared ? 1 : THREADS][nodes];
    }

    public static void main(String[] args) throws InterruptedException {
        PageRankThreads job = new PageRankThreads(args[0].equals("shared"), Integer.parseInt(args[1]));
        Thread second = Thread.ofPlatform().start(() -> job.run(1));
        job.run(0);
        second.join();
        Arrays.sort(job.millis);
        System.out.println(job.millis[ITERATIONS / 2] + " " + Arrays.stream(job.ranks).max().orElseThrow());
    }

    private void run(int thread) {
        int from = nodes * thread / THREADS;
        int to = nodes * (thread + 1) / THREADS;
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            long start = System.nanoTime();
            dangling[thread] = push(from, to, inflows[shared ? 0 : thread]);
            barrier.arriveAndAwaitAdvance();
            update(from, to, (1 - DAMPING + DAMPING * Arrays.stream(dangling).sum()) / nodes);
            barrier.arriveAndAwaitAdvance();
            if (thread == 0) {
                millis[iteration] = (System.nanoTime() - start) / 1e6;
            }
        }
    }

    /** Returns the rank of the nodes that have no edges. */
    private double push(int from, int to, double[] inflow) {
        double stuck = 0;
        for (int node = from; node < to; node++) {
            int degree = firstEdge[node + 1] - firstEdge[node];
            double flow = ranks[node] / degree;
            stuck += degree == 0 ? ranks[node] : 0;
            for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
                if (shared) {
                    ELEMENT.getAndAdd(inflow, targets[edge], flow);
                } else {
                    inflow[targets[edge]] += flow;
                }
            }
        }
        return stuck;
    }

    private void update(int from, int to, double base) {
        Arrays.fill(ranks, from, to, base);
        for (double[] inflow : inflows) {
            for (int node = from; node < to; node++) {
                ranks[node] += DAMPING * inflow[node];
                inflow[node] = 0;
            }
        }
    }
}
