import java.util.Arrays;
import java.util.SplittableRandom;
import org.jmca.shmem.*;

/** One histogram through a LongMailbox and through GlobalArray.accumulate, in turns. Prints ns per item, and the ratio. */
public class Accumulate {
    private static final int ITEMS = 4_000_000;
    private static final int WARM_UPS = 10;
    private static final int REPEATS = 7;

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            run(shmem, "small", 13);
            run(shmem, "large", 22);
        });
    }

    private static void run(Shmem shmem, String size, int shift) {
        long[] counts = new long[1 << shift];
        LongArray table = shmem.allocateLongs(counts.length);
        long[] indices = new SplittableRandom(shmem.myPe()).longs(ITEMS, 0, table.global().length()).toArray();
        long[] ones = new long[ITEMS];
        Arrays.fill(ones, 1);

        double[] byMailbox = new double[WARM_UPS + REPEATS];
        double[] byAccumulate = new double[byMailbox.length];
        try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, item) -> counts[(int) item[0]]++)) {
            for (int r = 0; r < byMailbox.length; r++) {
                byMailbox[r] = time(shmem, () -> {
                    for (long index : indices) mailbox.send((int) (index >> shift), index & (counts.length - 1));
                    mailbox.finish();
                });
                byAccumulate[r] = time(shmem, () -> table.global().accumulate(Span.of(indices), Span.of(ones), Op.SUM));
            }
        }
        if (!Arrays.equals(table.toArray(), counts)) throw new AssertionError("the histograms differ");
        table.free();

        double mailbox = median(byMailbox);
        double accumulate = median(byAccumulate);
        if (shmem.myPe() == 0) System.out.printf("%s %.1f %.1f %.2f%n", size, mailbox, accumulate, accumulate / mailbox);
    }

    private static double time(Shmem shmem, Runnable pass) {
        shmem.barrier();
        long start = System.nanoTime();
        pass.run();
        shmem.barrier();
        return (double) (System.nanoTime() - start) / ITEMS;
    }

    private static double median(double[] took) {
        Arrays.sort(took, WARM_UPS, took.length);
        return took[WARM_UPS + REPEATS / 2];
    }
}
