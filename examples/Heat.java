// Heat spreads from three hot discs over a square plate with cold edges. Each PE has a band of rows, and passes its
// outer rows to its neighbours with putSignal, so no step needs a barrier. PE 0 draws the result.
//
//   mca run -n 4 examples/Heat.java [SIZE [STEPS [FILE.png]]]

import java.awt.image.BufferedImage;
import javax.imageio.ImageIO;
import org.jmca.shmem.DoubleArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Signal;
import org.jmca.shmem.Span;

/** A disc that stays at one temperature. Lengths are fractions of the plate's side. */
record Heater(double x, double y, double radius, double temperature) {}

static final List<Heater> HEATERS =
        List.of(new Heater(0.30, 0.32, 0.09, 1.0), new Heater(0.72, 0.45, 0.06, 0.8), new Heater(0.45, 0.75, 0.04, 0.9));

/** From cold to hot. */
static final int[] PALETTE = {0x000010, 0x40106a, 0xb03060, 0xf07020, 0xfcd040, 0xffffe8};

void main(String[] args) {
    int size = number(args, 0, 384);
    int steps = number(args, 1, 4000);
    Path file = Path.of(args.length > 2 ? args[2] : "heat.png");
    Shmem.run(shmem -> {
        if (size < 1 || size > 8192 || steps < 0 || args.length > 3) {
            quit(shmem, 2, "usage: Heat [SIZE [STEPS [FILE.png]]]   (SIZE is 1 to 8192; 384 4000 heat.png by default)");
        }
        Band band = new Band(shmem, size);

        shmem.barrier();
        long start = System.nanoTime();
        for (int step = 1; step <= steps && band.rows > 0; step++) {
            band.exchangeHalos(step);
            band.relax();
        }
        shmem.barrier();
        double seconds = (System.nanoTime() - start) / 1e9;

        double[] plate = band.collect();
        if (shmem.myPe() == 0) {
            try (OutputStream out = Files.newOutputStream(file)) {
                ImageIO.write(draw(plate, size), "png", out);
            } catch (IOException e) {
                quit(shmem, 1, "Heat: cannot write the picture: " + e);
            }
            System.out.printf(Locale.ROOT, "Heat: %d x %d, %d steps, %d PEs, %.3f s, mean temperature %.12f, wrote %s%n",
                    size, size, steps, shmem.nPes(), seconds, Arrays.stream(plate).average().orElseThrow(), file);
        }
    });
}

/** One PE's rows, framed by a halo row above and below and a cold column on each side. */
static final class Band {
    static final int ABOVE = 0;
    static final int BELOW = 1;

    final Shmem shmem;
    final int size;
    final int workers;
    final int firstRow;
    final int rows;
    // A slot for each side and each parity of step: a neighbour can be one step ahead, but not two.
    final DoubleArray halos;
    final LongArray arrivedStep;
    double[][] now;
    double[][] next;

    Band(Shmem shmem, int size) {
        this.shmem = shmem;
        this.size = size;
        workers = Math.min(shmem.nPes(), size);
        firstRow = Math.min(size, size * shmem.myPe() / workers);
        rows = Math.min(size, size * (shmem.myPe() + 1) / workers) - firstRow;
        halos = shmem.allocateDoubles(4L * (size + 2));
        arrivedStep = shmem.allocateLongs(4);
        now = new double[rows + 2][size + 2];
        next = new double[rows + 2][size + 2];
    }

    void exchangeHalos(int step) {
        int me = shmem.myPe();
        if (me > 0) {
            send(now[1], me - 1, BELOW, step);
        }
        if (me < workers - 1) {
            send(now[rows], me + 1, ABOVE, step);
            receive(now[rows + 1], BELOW, step);
        }
        if (me > 0) {
            receive(now[0], ABOVE, step);
        }
    }

    void send(double[] row, int pe, int side, int step) {
        long slot = step % 2 * 2 + side;
        halos.on(pe).putSignal(slot * row.length, Span.of(row), arrivedStep, slot, Signal.SET, step);
    }

    void receive(double[] row, int side, int step) {
        long slot = step % 2 * 2 + side;
        arrivedStep.await(slot, arrived -> arrived == step);
        Span.of(row).copyFrom(halos.slice(slot * row.length, row.length));
    }

    void relax() {
        for (int row = 1; row <= rows; row++) {
            average(now[row - 1], now[row], now[row + 1], next[row]);
            heat(next[row], firstRow + row - 1);
        }
        double[][] old = now;
        now = next;
        next = old;
    }

    void average(double[] above, double[] row, double[] below, double[] result) {
        for (int x = 1; x <= size; x++) {
            result[x] = 0.2 * (above[x] + below[x] + row[x - 1] + row[x] + row[x + 1]);
        }
    }

    void heat(double[] row, int y) {
        for (Heater heater : HEATERS) {
            double dy = (y + 0.5) / size - heater.y();
            if (Math.abs(dy) < heater.radius()) {
                double half = Math.sqrt(heater.radius() * heater.radius() - dy * dy);
                int from = (int) Math.round((heater.x() - half) * size);
                int to = (int) Math.round((heater.x() + half) * size);
                Arrays.fill(row, from + 1, to + 1, heater.temperature());
            }
        }
    }

    /** Returns the whole plate on PE 0, row after row. */
    double[] collect() {
        DoubleArray mine = shmem.allocateDoubles((long) Math.ceilDiv(size, workers) * size);
        for (int row = 0; row < rows; row++) {
            mine.slice((long) row * size, size).copyFrom(Span.of(now[row + 1]).slice(1, size));
        }
        shmem.barrier();
        double[] plate = new double[shmem.myPe() == 0 ? size * size : 0];
        for (int pe = 0; pe < workers && shmem.myPe() == 0; pe++) {
            long from = size * pe / workers;
            long to = size * (pe + 1) / workers;
            mine.on(pe).getAsync(0, Span.of(plate).slice(from * size, (to - from) * size));
        }
        shmem.barrier();
        return plate;
    }
}

static BufferedImage draw(double[] plate, int size) {
    BufferedImage image = new BufferedImage(size, size, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < plate.length; i++) {
        image.setRGB(i % size, i / size, colorOf(plate[i]));
    }
    return image;
}

static int colorOf(double temperature) {
    double position = temperature * (PALETTE.length - 1);
    int lower = Math.min((int) position, PALETTE.length - 2);
    int color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int from = (PALETTE[lower] >> shift) & 0xff;
        int to = (PALETTE[lower + 1] >> shift) & 0xff;
        color |= (int) Math.round(from + (to - from) * (position - lower)) << shift;
    }
    return color;
}

/** An optional argument, or -1 if it is not a whole number. */
static int number(String[] args, int index, int byDefault) {
    if (index >= args.length) {
        return byDefault;
    }
    return args[index].matches("[0-9]{1,9}") ? Integer.parseInt(args[index]) : -1;
}

/** Ends the job with one message. The other PEs wait for that in the barrier. */
static void quit(Shmem shmem, int status, String message) {
    if (shmem.myPe() == 0) {
        System.err.println(message);
        shmem.exit(status);
    }
    shmem.barrier();
}
