// PageRank: each PE owns a block of the nodes, and pushes their ranks along their edges into a global array. PE 0 then
// checks the result on its own.
//
//   mca run -n 4 examples/PageRank.java [FILE | --edges COUNT]
//
// FILE is an edge list as SNAP publishes them, plain or .gz: two node numbers on a line, and comments after a #. An
// edge that is listed twice counts twice. Without a file the graph is a random one.

import java.util.zip.GZIPInputStream;
import org.jmca.shmem.DoubleArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

static final double DAMPING = 0.85;
static final double TOLERANCE = 1e-10;
static final int MOST_ITERATIONS = 200;
static final Pattern EDGE = Pattern.compile("\\h*0*(\\d+)\\h+0*(\\d+)\\h*(#.*)?");
static final Pattern NO_EDGE = Pattern.compile("\\h*(#.*)?");
static final String MALFORMED = "%s:%d: expected two node numbers with a tab or spaces between them, but found"
        + " \"%.60s\"; remove any other columns, start other lines with #, and save the file as UTF-8";

/** Nodes are numbered from 0. An edge has its source in the high half and its target in the low, and edges ascend. */
record Graph(List<String> names, long[] edges) {}

void main(String[] args) {
    Shmem.run(shmem -> {
        Team world = shmem.world();
        Graph graph = shmem.myPe() == 0 ? load(shmem, args) : new Graph(List.of(), new long[0]);
        int nodes = (int) world.allReduce(graph.names().size(), Op.MAX);
        int block = Math.ceilDiv(nodes, shmem.nPes());
        long[] edgesPerPe = new long[shmem.nPes()];
        for (long edge : graph.edges()) {
            edgesPerPe[source(edge) / block]++;
        }
        long[] myEdges = world.scatterBlocks(Span.of(graph.edges()), edgesPerPe, 0);

        List<Double> millis = new ArrayList<>();
        double[] myRanks = pageRank(shmem, nodes, block, myEdges, millis);

        double[] ranks = world.concat(Span.of(myRanks), 0).array();
        if (shmem.myPe() == 0) {
            report(shmem, graph, ranks, millis);
        }
    });
}

/** Returns the ranks of this PE's nodes, and notes how long each iteration took. */
static double[] pageRank(Shmem shmem, int nodes, int block, long[] edges, List<Double> millis) {
    long first = (long) block * shmem.myPe();
    int[] degrees = new int[Math.clamp(nodes - first, 0, block)];
    Arrays.stream(edges).forEach(edge -> degrees[(int) (source(edge) - first)]++);
    long[] targets = Arrays.stream(edges).map(edge -> target(edge)).toArray();
    double[] ranks = new double[degrees.length];
    Arrays.fill(ranks, 1.0 / nodes);
    double[] flows = new double[edges.length];
    DoubleArray inflow = shmem.allocateDoubles(block);

    for (double change = 1; change > TOLERANCE && millis.size() < MOST_ITERATIONS; ) {
        long start = System.nanoTime();
        double dangling = shmem.world().allReduce(share(ranks, degrees, flows), Op.SUM);
        inflow.global().accumulate(Span.of(targets), Span.of(flows), Op.SUM);
        shmem.barrier();
        change = shmem.world().allReduce(update(ranks, inflow, base(dangling, nodes)), Op.SUM);
        millis.add((System.nanoTime() - start) / 1e6);
    }
    return ranks;
}

/** Shares each node's rank among its edges, and returns the rank of the nodes that have none. */
static double share(double[] ranks, int[] degrees, double[] flows) {
    double dangling = 0;
    for (int node = 0, edge = 0; node < ranks.length; edge += degrees[node++]) {
        Arrays.fill(flows, edge, edge + degrees[node], ranks[node] / degrees[node]);
        dangling += degrees[node] == 0 ? ranks[node] : 0;
    }
    return dangling;
}

/** Makes the new ranks from what has flowed in, clears that, and returns by how much the ranks have changed. */
static double update(double[] ranks, DoubleArray inflow, double base) {
    double change = 0;
    for (int node = 0; node < ranks.length; node++) {
        double rank = base + DAMPING * inflow.get(node);
        change += Math.abs(rank - ranks[node]);
        ranks[node] = rank;
        inflow.set(node, 0);
    }
    return change;
}

/** What each node gets from random jumps, and from the nodes without edges. */
static double base(double dangling, int nodes) {
    return (1 - DAMPING + DAMPING * dangling) / nodes;
}

/** The true ranks are the only ones that an iteration leaves alone. This returns how far one would move these. */
static double residual(long[] edges, double[] ranks) {
    int[] degrees = new int[ranks.length];
    Arrays.stream(edges).forEach(edge -> degrees[source(edge)]++);
    double[] inflow = new double[ranks.length];
    Arrays.stream(edges).forEach(edge -> inflow[target(edge)] += ranks[source(edge)] / degrees[source(edge)]);
    double dangling = IntStream.range(0, ranks.length).mapToDouble(node -> degrees[node] == 0 ? ranks[node] : 0).sum();
    return IntStream.range(0, ranks.length)
            .mapToDouble(node -> Math.abs(base(dangling, ranks.length) + DAMPING * inflow[node] - ranks[node]))
            .sum();
}

static void report(Shmem shmem, Graph graph, double[] ranks, List<Double> millis) {
    double residual = residual(graph.edges(), ranks);
    if (!(residual < 2 * TOLERANCE)) {
        quit(shmem, 1, "PageRank FAILED: another iteration would move the ranks by " + residual);
    }
    // Rounded, since the last bits depend on the order in which the additions arrived.
    Comparator<Integer> byRank = Comparator.comparing(node -> -Math.round(ranks[node] * 1e12));
    IntStream.range(0, ranks.length).boxed().sorted(byRank).limit(10).forEach(node ->
            System.out.printf(Locale.ROOT, "%.6f  node %s%n", ranks[node], graph.names().get(node)));
    Collections.sort(millis);
    System.out.printf(Locale.ROOT, "PageRank: %d nodes, %d edges, %d PEs, %d iterations, median %.2f ms, verified%n",
            ranks.length, graph.edges().length, shmem.nPes(), millis.size(), millis.get(millis.size() / 2));
}

static Graph load(Shmem shmem, String[] args) {
    if (args.length == 0 || String.join(" ", args).matches("--edges [1-9][0-9]{0,7}")) {
        return generate(args.length == 0 ? 1_000_000 : Integer.parseInt(args[1]));
    }
    if (args.length > 1 || args[0].startsWith("-")) {
        throw quit(shmem, 2, "usage: PageRank [FILE | --edges COUNT]   (COUNT: 1 to 99999999; 1000000 by default)");
    }
    try (InputStream file = new FileInputStream(args[0]);
            InputStream bytes = args[0].endsWith(".gz") ? new GZIPInputStream(file) : file) {
        return read(args[0], new LineNumberReader(new InputStreamReader(bytes, StandardCharsets.UTF_8)));
    } catch (IllegalArgumentException malformed) {
        throw quit(shmem, 1, malformed.getMessage());
    } catch (IOException e) {
        throw quit(shmem, 1, "PageRank cannot read " + args[0] + ": " + e.getMessage());
    }
}

/** The file's node numbers may have gaps and any length, so nodes are renumbered in the order of their first mention. */
static Graph read(String file, LineNumberReader lines) throws IOException {
    Map<String, Integer> numbers = new LinkedHashMap<>();
    LongStream.Builder edges = LongStream.builder();
    for (String line; (line = lines.readLine()) != null; ) {
        String text = line.startsWith("\uFEFF") ? line.substring(1) : line;
        Matcher ends = EDGE.matcher(text);
        if (ends.matches()) {
            int source = numbers.computeIfAbsent(ends.group(1), _ -> numbers.size());
            edges.add(edge(source, numbers.computeIfAbsent(ends.group(2), _ -> numbers.size())));
        } else if (!NO_EDGE.matcher(text).matches()) {
            String shown = text.replaceAll("[\\p{Cc}&&[^\t]]", "?");
            throw new IllegalArgumentException(MALFORMED.formatted(file, lines.getLineNumber(), shown));
        }
    }
    if (numbers.isEmpty()) {
        throw new IllegalArgumentException(file + " has no edges");
    }
    return new Graph(List.copyOf(numbers.keySet()), edges.build().sorted().toArray());
}

/** A node has 16 edges on average. */
static Graph generate(int edges) {
    int nodes = Math.ceilDiv(edges, 16);
    SplittableRandom random = new SplittableRandom(1);
    return new Graph(
            IntStream.range(0, nodes).mapToObj(Integer::toString).toList(),
            LongStream.generate(() -> edge(random.nextInt(nodes), random.nextInt(nodes))).limit(edges).sorted().toArray());
}

static long edge(int source, int target) {
    return (long) source << 32 | target;
}

static int source(long edge) {
    return (int) (edge >> 32);
}

static int target(long edge) {
    return (int) edge;
}

/** Ends the job with one message, and does not return. */
static Error quit(Shmem shmem, int status, String message) {
    System.err.println(message);
    shmem.exit(status);
    return new AssertionError("exit has returned");
}
