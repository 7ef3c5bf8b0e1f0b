// The conjugate gradient kernel (CG) of the NAS Parallel Benchmarks: inverse iteration finds an eigenvalue of a sparse
// random matrix. Each PE has a band of rows in plain Java arrays. The result is checked against the published value.
//
//   mca run -n 4 examples/ConjugateGradient.java [S|W|A]

import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

static final int OUTER_STEPS = 15;
static final int INNER_STEPS = 25;
static final double RCOND = 0.1;
static final double TOLERANCE = 1e-10;

/** A problem class. Zeta is its published result. */
record Problem(int order, int nonzeros, double shift, double zeta) {}

static final Map<String, Problem> PROBLEMS = Map.of(
        "S", new Problem(1400, 7, 10, 8.5971775078648),
        "W", new Problem(7000, 8, 12, 10.362595087124),
        "A", new Problem(14000, 11, 20, 17.130235054029));

void main(String[] args) {
    String name = args.length == 0 ? "W" : String.join(" ", args).toUpperCase(Locale.ROOT);
    Problem problem = PROBLEMS.get(name);
    Shmem.run(shmem -> {
        if (problem == null) {
            quit(shmem, 2, "usage: ConjugateGradient [S|W|A]   (W by default)");
        }
        Band band = new Band(shmem.world(), problem);

        shmem.barrier();
        long start = System.nanoTime();
        double zeta = problem.shift() + band.inverseIteration();
        double seconds = (System.nanoTime() - start) / 1e9;

        if (!(Math.abs(zeta / problem.zeta() - 1) <= TOLERANCE)) {
            quit(shmem, 1, "ConjugateGradient FAILED: zeta is " + zeta + ", not " + problem.zeta());
        }
        if (shmem.myPe() == 0) {
            System.out.printf(Locale.ROOT, "ConjugateGradient: class %s, %d PEs, %.3f s, zeta %.12f, verified%n",
                    name, shmem.nPes(), seconds, zeta);
        }
    });
}

/** The nonzero elements of a row. */
record Row(int[] columns, double[] values) {
    static Row of(SortedMap<Integer, Double> elements) {
        return new Row(
                elements.keySet().stream().mapToInt(column -> column).toArray(),
                elements.values().stream().mapToDouble(value -> value).toArray());
    }

    double times(double[] vector) {
        double sum = 0;
        for (int i = 0; i < columns.length; i++) {
            sum += values[i] * vector[columns[i]];
        }
        return sum;
    }
}

/** One PE's rows. Its vectors are as long on every PE, and stay zero past the end of the matrix. */
static final class Band {
    final Team world;
    final int length;
    final Row[] rows;
    final double[] wholeVector;

    Band(Team world, Problem problem) {
        this.world = world;
        length = Math.ceilDiv(problem.order(), world.size());
        int first = length * world.rank();
        rows = generateRows(problem, first, Math.clamp(problem.order() - first, 0, length));
        wholeVector = new double[length * world.size()];
    }

    /** Estimates the eigenvalue that is nearest to zero. */
    double inverseIteration() {
        double[] x = new double[length];
        Arrays.fill(x, 0, rows.length, 1);
        double estimate = 0;
        for (int step = 0; step < OUTER_STEPS; step++) {
            double[] z = solve(x);
            estimate = 1 / dot(x, z);
            double norm = Math.sqrt(dot(z, z));
            Arrays.setAll(x, i -> z[i] / norm);
        }
        return estimate;
    }

    /** Approximates the z for which A z = x, by conjugate gradients. */
    double[] solve(double[] x) {
        double[] z = new double[length];
        double[] residual = x.clone();
        double[] direction = x.clone();
        double[] product = new double[length];
        double rho = dot(residual, residual);
        for (int step = 0; step < INNER_STEPS; step++) {
            multiply(product, direction);
            double alpha = rho / dot(direction, product);
            for (int i = 0; i < length; i++) {
                z[i] += alpha * direction[i];
                residual[i] -= alpha * product[i];
            }
            double nextRho = dot(residual, residual);
            for (int i = 0; i < length; i++) {
                direction[i] = residual[i] + nextRho / rho * direction[i];
            }
            rho = nextRho;
        }
        return z;
    }

    void multiply(double[] product, double[] vector) {
        world.allGather(Span.of(wholeVector), Span.of(vector));
        for (int i = 0; i < rows.length; i++) {
            product[i] = rows[i].times(wholeVector);
        }
    }

    double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += a[i] * b[i];
        }
        return world.allReduce(sum, Op.SUM);
    }
}

/**
 * The matrix is a sum of outer products of sparse random vectors, whose weights fall from 1 towards RCOND, with RCOND
 * less the shift added to the diagonal. Every PE draws all vectors, and keeps what falls into its own rows.
 */
static Row[] generateRows(Problem problem, int first, int count) {
    List<SortedMap<Integer, Double>> rows = new ArrayList<>();
    for (int row = first; row < first + count; row++) {
        rows.add(new TreeMap<>(Map.of(row, RCOND - problem.shift())));
    }
    NasRandom random = new NasRandom();
    random.next(); // The benchmark discards its first draw.
    for (int i = 0; i < problem.order(); i++) {
        double weight = Math.pow(RCOND, (double) i / problem.order());
        Map<Integer, Double> vector = random.sparseVector(problem.order(), problem.nonzeros());
        vector.put(i, 0.5);
        vector.forEach((row, left) -> {
            if (row >= first && row < first + count) {
                vector.forEach((column, right) -> rows.get(row - first).merge(column, weight * left * right, Double::sum));
            }
        });
    }
    return rows.stream().map(Row::of).toArray(Row[]::new);
}

/** The benchmarks' linear congruential generator, modulo 2^46. */
static final class NasRandom {
    long state = 314159265;

    double next() {
        state = state * 1220703125 & (1L << 46) - 1;
        return state / 0x1p46;
    }

    /** Places are drawn below a power of two. One that is too large or already taken is dropped with its value. */
    Map<Integer, Double> sparseVector(int length, int nonzeros) {
        int range = Integer.highestOneBit(length - 1) * 2;
        Map<Integer, Double> vector = new HashMap<>();
        while (vector.size() < nonzeros) {
            double value = next();
            int place = (int) (range * next());
            if (place < length) {
                vector.putIfAbsent(place, value);
            }
        }
        return vector;
    }
}

/** Ends the job with one message. The other PEs wait for that in the barrier. */
static void quit(Shmem shmem, int status, String message) {
    if (shmem.myPe() == 0) {
        System.err.println(message);
        shmem.exit(status);
    }
    shmem.barrier();
}
