// Counts the words of UTF-8 text files, and prints the commonest. The PEs take turns at the lines, and mail each word
// to the PE that owns it. A word is a run of letters and digits, perhaps with apostrophes inside; case is ignored.
//
//   mca run -n 4 examples/WordCount.java FILE...

import org.jmca.shmem.Codec;
import org.jmca.shmem.Mailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Team;

static final int SHOWN = 20;
static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}]*+(?:'[\\p{L}\\p{M}\\p{N}]++)*+");

record Count(String word, long times) implements Serializable {}

/** The number of words and the sum of their hashes, which must be the same before and after the mail. */
static class Checksum {
    long words;
    long hashes;

    void add(String word, long times) {
        words += times;
        hashes += times * word.hashCode();
    }

    List<Long> over(Team team) {
        return List.of(team.allReduce(words, Op.SUM), team.allReduce(hashes, Op.SUM));
    }
}

void main(String[] files) {
    Shmem.run(shmem -> {
        if (files.length == 0) {
            quit(shmem, 2, "usage: WordCount FILE...   (text in UTF-8)");
        }
        Team world = shmem.world();
        Map<String, Long> counts = new HashMap<>();
        Checksum read = new Checksum();
        String trouble = "";
        try (Mailbox<String> mailbox = world.mailbox(Codec.strings(), (_, _, word) -> counts.merge(word, 1L, Long::sum))) {
            try {
                for (String file : files) {
                    readWords(file, world, word -> {
                        read.add(word, 1);
                        mailbox.send(Math.floorMod(word.hashCode(), world.size()), word);
                    });
                }
            } catch (IOException e) {
                trouble = e.getMessage();
            }
            mailbox.finish();
        }
        trouble = world.objects(Codec.strings()).allReduce(trouble, (one, other) -> one.isEmpty() ? other : one);
        if (!trouble.isEmpty()) {
            quit(shmem, 2, "WordCount: " + trouble);
        }
        report(shmem, counts, read);
    });
}

/** Passes on the words of this PE's lines. Every PE reads the whole file, so all find the same fault in it. */
static void readWords(String file, Team team, Consumer<String> action) throws IOException {
    if (!Files.isRegularFile(Path.of(file)) || !Files.isReadable(Path.of(file))) {
        throw new IOException(file + ": this is no regular file that PE " + team.rank() + " can read");
    }
    // Bad bytes become NULs, which no text has, so that their line can be named.
    CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
    try (var text = new BufferedReader(new InputStreamReader(new FileInputStream(file), decoder.replaceWith("\0")))) {
        long number = 1;
        for (String line; (line = text.readLine()) != null; number++) {
            if (line.indexOf(0) >= 0) {
                throw new IOException(file + ":" + number + ": this is not text in UTF-8; save the file in that encoding");
            }
            if (number % team.size() == team.rank()) {
                WORD.matcher(folded(line)).results().forEach(word -> action.accept(word.group()));
            }
        }
    }
}

/** One spelling for capitals, for curly apostrophes, and for accents that are stored apart from their letters. */
static String folded(String line) {
    return Normalizer.normalize(line.toLowerCase(Locale.ROOT).replace('\u2019', '\''), Normalizer.Form.NFC);
}

static void report(Shmem shmem, Map<String, Long> counts, Checksum read) {
    Team world = shmem.world();
    Checksum counted = new Checksum();
    counts.forEach(counted::add);
    List<Long> expected = read.over(world);
    List<Long> actual = counted.over(world);
    if (!actual.equals(expected)) {
        quit(shmem, 1, "WordCount FAILED: the words and their hashes add up to " + actual + ", not " + expected);
    }
    long different = world.allReduce(counts.size(), Op.SUM);
    Count[] mine = commonest(counts.entrySet().stream().map(entry -> new Count(entry.getKey(), entry.getValue())));
    List<Count[]> all = world.objects(Codec.serializable(Count[].class)).gather(mine, 0);
    if (world.rank() == 0) {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (Count count : commonest(all.stream().flatMap(Arrays::stream))) {
            out.printf(Locale.ROOT, "%9d %s%n", count.times(), count.word());
        }
        out.printf(Locale.ROOT, "WordCount: %d words, %d different, verified%n", actual.getFirst(), different);
    }
}

static Count[] commonest(Stream<Count> counts) {
    return counts.sorted(Comparator.comparingLong(Count::times).reversed().thenComparing(Count::word))
            .limit(SHOWN)
            .toArray(Count[]::new);
}

/** Ends the job with one message. The other PEs wait for that in the barrier. */
static void quit(Shmem shmem, int status, String message) {
    if (shmem.myPe() == 0) {
        System.err.println(message);
        shmem.exit(status);
    }
    shmem.barrier();
}
