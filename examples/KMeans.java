// Lloyd's k-means on points in a float[]. PE 0 writes a checkpoint after each step, and at the start it broadcasts the
// last one as an object. So a job that was killed resumes, on any number of PEs, and ends with the same centres. They
// must fit the points at least as well as the centres that the points were drawn around.
//
//   mca run -n 4 examples/KMeans.java [POINTS [CHECKPOINT]]

import org.jmca.shmem.Codec;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

static final int CLUSTERS = 8;
static final int DIMENSIONS = 8;
static final int MOST_STEPS = 1000;

/** All that a job needs to resume. The centres lie end to end, as the points do. */
record Model(int points, int step, float[] centres) implements Serializable {}

static final Codec<Model> MODELS = Codec.serializable(Model.class);

void main(String[] args) {
    int count = args.length == 0 ? 1_000_000 : args[0].matches("[0-9]{1,9}") ? Integer.parseInt(args[0]) : -1;
    Path checkpoint = Path.of(args.length > 1 ? args[1] : "kmeans.checkpoint");
    Shmem.run(shmem -> {
        if (count < 1000 || count > 100_000_000 || args.length > 2) {
            quit(shmem, 2, "usage: KMeans [POINTS [CHECKPOINT]]   (1000 to 100000000; 1000000 kmeans.checkpoint by default)");
        }
        Team world = shmem.world();
        boolean first = world.rank() == 0;
        float[] points = drawPoints((long) count * world.rank() / world.size(), count * (world.rank() + 1L) / world.size());
        Model model = world.objects(MODELS).broadcast(first ? restore(shmem, checkpoint, count) : null, 0);

        for (boolean moved = true; moved && model.step() < MOST_STEPS; ) {
            float[] centres = improve(world, points, model.centres());
            moved = !Arrays.equals(centres, model.centres());
            model = new Model(count, model.step() + 1, centres);
            if (first) {
                save(shmem, checkpoint, model);
            }
        }

        double error = world.allReduce(squaredError(points, model.centres()), Op.SUM) / count;
        double bound = world.allReduce(squaredError(points, trueCentres()), Op.SUM) / count;
        if (!(error <= bound)) {
            quit(shmem, 1, "KMeans FAILED: the mean squared distance is " + error + ", but " + bound + " is possible");
        }
        if (first) {
            Files.deleteIfExists(checkpoint);
            System.out.printf(Locale.ROOT, "KMeans: %d points, %d PEs, %d steps, mean squared distance %.6f, verified%n",
                    count, world.size(), model.step(), error);
        }
    });
}

/** Moves each centre to the mean of the points that are nearest to it, on all PEs. */
static float[] improve(Team world, float[] points, float[] centres) {
    double[] sums = new double[centres.length];
    long[] members = new long[CLUSTERS];
    for (int point = 0; point < points.length / DIMENSIONS; point++) {
        int cluster = nearest(points, point, centres);
        members[cluster]++;
        for (int axis = 0; axis < DIMENSIONS; axis++) {
            sums[cluster * DIMENSIONS + axis] += points[point * DIMENSIONS + axis];
        }
    }
    world.allReduce(Span.of(sums), Span.of(sums), Op.SUM);
    world.allReduce(Span.of(members), Span.of(members), Op.SUM);

    float[] means = new float[centres.length];
    for (int i = 0; i < means.length; i++) {
        means[i] = members[i / DIMENSIONS] == 0 ? centres[i] : (float) (sums[i] / members[i / DIMENSIONS]);
    }
    return means;
}

static int nearest(float[] points, int point, float[] centres) {
    int nearest = 0;
    float least = Float.POSITIVE_INFINITY;
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
        float distance = squaredDistance(points, point, centres, cluster);
        if (distance < least) {
            least = distance;
            nearest = cluster;
        }
    }
    return nearest;
}

static float squaredDistance(float[] points, int point, float[] centres, int cluster) {
    float sum = 0;
    for (int axis = 0; axis < DIMENSIONS; axis++) {
        float difference = points[point * DIMENSIONS + axis] - centres[cluster * DIMENSIONS + axis];
        sum += difference * difference;
    }
    return sum;
}

static double squaredError(float[] points, float[] centres) {
    return IntStream.range(0, points.length / DIMENSIONS)
            .mapToDouble(point -> squaredDistance(points, point, centres, nearest(points, point, centres)))
            .sum();
}

/** One centre on each axis, close enough for the clusters to overlap. */
static float[] trueCentres() {
    float[] centres = new float[CLUSTERS * DIMENSIONS];
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
        centres[cluster * DIMENSIONS + cluster] = 3;
    }
    return centres;
}

/** A point depends on its number alone. Coordinates are multiples of 1/1024, so their sums are exact in any order. */
static float[] drawPoints(long from, long to) {
    float[] centres = trueCentres();
    float[] points = new float[(int) (to - from) * DIMENSIONS];
    int next = 0;
    for (long point = from; point < to; point++) {
        SplittableRandom random = new SplittableRandom(point);
        for (int axis = 0; axis < DIMENSIONS; axis++) {
            float noise = Math.round(1024 * random.nextGaussian()) / 1024f;
            points[next++] = centres[(int) (point % CLUSTERS) * DIMENSIONS + axis] + noise;
        }
    }
    return points;
}

/** Reads the checkpoint. Without one, the first points serve as centres. */
static Model restore(Shmem shmem, Path checkpoint, int count) {
    if (!Files.exists(checkpoint)) {
        return new Model(count, 0, drawPoints(0, CLUSTERS));
    }
    try {
        Model model = MODELS.decode(Files.readAllBytes(checkpoint));
        if (model.points() != count) {
            throw new IllegalArgumentException("it is for " + model.points() + " points");
        }
        System.out.println("KMeans: resuming after step " + model.step());
        return model;
    } catch (IOException | IllegalArgumentException e) {
        quit(shmem, 1, "KMeans: cannot resume from " + checkpoint + " (" + e + "). Delete it, or name another file");
        throw new IllegalStateException(e);
    }
}

/** Replaces the checkpoint only once the new one is whole and on disk, so a kill at any moment leaves one that works. */
static void save(Shmem shmem, Path checkpoint, Model model) {
    Path partial = Path.of(checkpoint + ".partial");
    try {
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
            out.write(MODELS.encode(model));
            out.getFD().sync();
        }
        Files.move(partial, checkpoint, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
        quit(shmem, 1, "KMeans: cannot write the checkpoint: " + e);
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
