// RandomAccess (GUPS) of the HPC Challenge: atomic xors to random words of a table that is spread over all PEs. The
// benchmark lets 1% of the words be wrong; this allows none. With --mailbox, each update is mailed to its word's
// owner, which needs no atomics and is much faster between hosts.
//
//   mca run -n 4 examples/RandomAccess.java [--mailbox] [LOG2_WORDS]

import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Shmem;

static final long POLYNOMIAL = 0x7;
static final int UPDATES_PER_WORD = 4;

void main(String[] args) {
    List<String> rest = new ArrayList<>(List.of(args));
    boolean byMail = rest.remove("--mailbox");
    String argument = rest.isEmpty() ? "20" : String.join(" ", rest);
    Shmem.run(shmem -> {
        if (!argument.matches("[12]?[0-9]|30")) {
            quit(shmem, 2, "usage: RandomAccess [--mailbox] [LOG2_WORDS]   (0 to 30; 20 by default)");
        }
        long words = 1L << Integer.parseInt(argument);
        long updates = UPDATES_PER_WORD * words;
        LongArray table = shmem.allocateLongs(Math.ceilDiv(words, shmem.nPes()));
        long firstWord = table.length() * shmem.myPe();
        for (long i = 0; i < table.length(); i++) {
            table.set(i, firstWord + i);
        }

        shmem.barrier();
        long start = System.nanoTime();
        long from = updates * shmem.myPe() / shmem.nPes();
        long to = updates * (shmem.myPe() + 1) / shmem.nPes();
        if (byMail) {
            updateByMail(shmem, table, words, from, to);
        } else {
            update(shmem, table, words, from, to);
        }
        shmem.barrier();
        double seconds = (System.nanoTime() - start) / 1e9;

        long errors = shmem.world().allReduce(countErrors(table, firstWord, words, updates), Op.SUM);
        if (errors > 0) {
            quit(shmem, 1, "RandomAccess FAILED: " + errors + " of " + words + " words are wrong");
        }
        if (shmem.myPe() == 0) {
            System.out.printf(Locale.ROOT, "RandomAccess: %d updates, %d PEs, %.3f s, %.4f GUP/s, 0 errors, verified%n",
                    updates, shmem.nPes(), seconds, updates / seconds / 1e9);
        }
    });
}

/** Applies one stretch of the random sequence to the table. */
static void update(Shmem shmem, LongArray table, long words, long from, long to) {
    RemoteLongs[] parts = new RemoteLongs[shmem.nPes()];
    Arrays.setAll(parts, table::on);
    int wordsPerPe = (int) table.length();
    long random = randomAt(from);
    for (long i = from; i < to; i++) {
        random = next(random);
        int word = (int) (random & (words - 1));
        parts[word / wordsPerPe].xor(word % wordsPerPe, random);
    }
}

/** Does the same through a mailbox. The benchmark's rules allow less buffering than a mailbox does. */
static void updateByMail(Shmem shmem, LongArray table, long words, long from, long to) {
    int wordsPerPe = (int) table.length();
    int firstWord = wordsPerPe * shmem.myPe();
    try (LongMailbox mailbox = shmem.world().longMailbox(1, (_, _, item) -> {
        int index = (int) (item[0] & (words - 1)) - firstWord;
        table.set(index, table.get(index) ^ item[0]);
    })) {
        long random = randomAt(from);
        for (long i = from; i < to; i++) {
            random = next(random);
            mailbox.send((int) (random & (words - 1)) / wordsPerPe, random);
        }
        mailbox.finish();
    }
}

/** Undoes every PE's updates to this PE's words without communication, and counts the words that do not come back. */
static long countErrors(LongArray table, long firstWord, long words, long updates) {
    long[] mine = table.toArray();
    long random = 1;
    for (long i = 0; i < updates; i++) {
        random = next(random);
        long index = (random & (words - 1)) - firstWord;
        if (index >= 0 && index < mine.length) {
            mine[(int) index] ^= random;
        }
    }
    return IntStream.range(0, mine.length).filter(i -> mine[i] != firstWord + i).count();
}

/** The sequence is the powers of x among the polynomials over two elements, modulo x^64 + POLYNOMIAL. */
static long next(long random) {
    return (random << 1) ^ (random < 0 ? POLYNOMIAL : 0);
}

static long randomAt(long position) {
    long result = 1;
    for (long rest = position, power = 2; rest > 0; rest >>= 1, power = multiply(power, power)) {
        result = rest % 2 == 1 ? multiply(result, power) : result;
    }
    return result;
}

static long multiply(long a, long b) {
    long product = 0;
    for (int bit = 63; bit >= 0; bit--) {
        product = next(product) ^ ((b >>> bit) & 1) * a;
    }
    return product;
}

/** Ends the job with one message. The other PEs wait for that in the barrier. */
static void quit(Shmem shmem, int status, String message) {
    if (shmem.myPe() == 0) {
        System.err.println(message);
        shmem.exit(status);
    }
    shmem.barrier();
}
