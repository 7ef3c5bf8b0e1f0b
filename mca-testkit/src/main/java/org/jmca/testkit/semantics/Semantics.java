package org.jmca.testkit.semantics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.testkit.semantics.collective.AsyncChecks;
import org.jmca.testkit.semantics.collective.CollectiveChecks;
import org.jmca.testkit.semantics.collective.GridChecks;
import org.jmca.testkit.semantics.collective.ObjectChecks;
import org.jmca.testkit.semantics.collective.TeamChecks;
import org.jmca.testkit.semantics.support.Buffers;
import org.jmca.testkit.semantics.support.Pe;

/**
 * Checks the application API inside one job of any size: {@code Semantics [SEED [SCALE [CHECK...]]]}.
 *
 * <p>It needs nothing but JMCA, so it runs under any launcher, and in a test:
 *
 * {@snippet :
 * TestJob.of(4).hosts(2).component(PigeonComponent::new).run(new Semantics(1, 1));
 * }
 *
 * <p>A failure is an {@link AssertionError} that names the arguments that repeat it.
 */
public final class Semantics implements Program {
    private static final int MAX_SCALE = 32;

    private final long seed;
    private final int scale;
    private final Map<String, Check> checks = all();
    private final boolean verbose;

    interface Check {
        void run(Pe pe) throws Exception;
    }

    /**
     * Chooses what to check. All PEs of a job must choose alike.
     *
     * @param seed fixes the data, the sizes and the order of operations
     * @param scale from 1 to 32. Rounds grow with it and sizes with its square: 1 suits an emulated machine and moves
     *     up to 20 KiB at a time, 8 goes past 1 MiB
     * @param names the checks to run, or none to run all
     * @throws IllegalArgumentException if the scale is out of range, or a name is unknown; the message lists the names
     */
    public Semantics(long seed, int scale, String... names) {
        this(seed, scale, List.of(names), false);
    }

    private Semantics(long seed, int scale, List<String> names, boolean verbose) {
        if (scale < 1 || scale > MAX_SCALE) {
            throw new IllegalArgumentException("the scale is from 1 to " + MAX_SCALE + ", not " + scale);
        }
        if (!checks.keySet().containsAll(names)) {
            throw new IllegalArgumentException("the checks are " + checks.keySet() + ", not " + names);
        }
        if (!names.isEmpty()) {
            checks.keySet().retainAll(names);
        }
        this.seed = seed;
        this.scale = scale;
        this.verbose = verbose;
    }

    /** Runs the suite as one PE of a launched job. PE 0 prints a line for each check that has passed. */
    public static void main(String[] args) {
        Semantics semantics;
        try {
            semantics = new Semantics(
                    args.length > 0 ? Long.parseLong(args[0]) : 1,
                    args.length > 1 ? Integer.parseInt(args[1]) : 1,
                    List.of(args).subList(Math.min(2, args.length), args.length),
                    true);
        } catch (IllegalArgumentException e) {
            System.err.println("usage: Semantics [SEED [SCALE [CHECK...]]]: " + e.getMessage());
            System.exit(2);
            return;
        }
        Shmem.run(semantics);
    }

    private static Map<String, Check> all() {
        Map<String, Check> checks = new LinkedHashMap<>();
        checks.put("spans", MemoryChecks::spans);
        checks.put("zeroed", MemoryChecks::zeroed);
        checks.put("freed", MemoryChecks::freed);
        checks.put("racing", FreeChecks::racing);
        checks.put("early", FreeChecks::early);
        checks.put("elements", TransferChecks::elements);
        checks.put("transfers", TransferChecks::transfers);
        checks.put("strided", TransferChecks::strided);
        checks.put("signals", TransferChecks::signals);
        checks.put("ranges", WaitChecks::ranges);
        checks.put("atomics", AtomicChecks::forms);
        checks.put("counter", AtomicChecks::counter);
        checks.put("runs", BulkAtomicChecks::runs);
        checks.put("sums", BulkAtomicChecks::sums);
        checks.put("global", GlobalChecks::programs);
        checks.put("indices", GlobalChecks::mistakes);
        checks.put("contexts", ContextChecks::contexts);
        checks.put("fence", OrderChecks::fence);
        checks.put("quiet", OrderChecks::quiet);
        checks.put("publish", OrderChecks::publish);
        checks.put("tearing", OrderChecks::tearing);
        checks.put("messages", MessageChecks::messages);
        checks.put("deadlock", MessageChecks::deadlock);
        checks.put("tagged", TaggedChecks::data);
        checks.put("matching", TaggedChecks::matching);
        checks.put("talkers", TaggedChecks::threads);
        checks.put("misfits", TaggedChecks::mistakes);
        checks.put("posted", TaggedChecks::futures);
        checks.put("mailboxes", MailboxPrograms::run);
        checks.put("handlers", MailboxChecks::rules);
        checks.put("locks", ThreadChecks::locks);
        checks.put("scalars", CollectiveChecks::scalars);
        checks.put("reductions", CollectiveChecks::reductions);
        checks.put("copies", CollectiveChecks::copies);
        checks.put("floating", CollectiveChecks::floating);
        checks.put("async", AsyncChecks::amongBlocking);
        checks.put("futures", AsyncChecks::futures);
        checks.put("teams", TeamChecks::teams);
        checks.put("grids", GridChecks::grids);
        checks.put("objects", ObjectChecks::collectives);
        checks.put("codecs", ObjectChecks::failures);
        checks.put("misuse", ObjectChecks::mistakes);
        checks.put("mismatches", MistakeChecks::mismatches);
        checks.put("mistakes", MistakeChecks::mistakes);
        checks.put("interrupts", ThreadChecks::interrupts);
        checks.put("threads", ThreadChecks::threads);
        checks.put("progress", ProgressChecks::busyTarget);
        checks.put("lone", ProgressChecks::loneOperations);
        return checks;
    }

    @Override
    public void run(Shmem shmem) {
        try (Buffers buffers = new Buffers(shmem, Pe.maxBytes(scale))) {
            checks.forEach((name, check) -> run(shmem, buffers, name, check));
        }
        print(
                shmem,
                "semantics: all checks passed on " + shmem.nPes() + " PEs, with seed " + seed + " and scale " + scale);
    }

    private void run(Shmem shmem, Buffers buffers, String name, Check check) {
        long start = System.nanoTime();
        try {
            // Each check has random numbers of its own, so that it does the same when it runs alone.
            check.run(new Pe(shmem, buffers, seed * 1_000_003 + name.hashCode(), scale));
            shmem.barrier();
        } catch (Exception | AssertionError e) {
            String rerun = "Semantics " + seed + " " + scale + " " + name;
            throw new AssertionError("PE " + shmem.myPe() + " of " + shmem.nPes() + " failed " + rerun + ": " + e, e);
        }
        print(shmem, name + " ok, " + (System.nanoTime() - start) / 1_000_000 + " ms");
    }

    private void print(Shmem shmem, String line) {
        if (verbose && shmem.myPe() == 0) {
            System.out.println(line);
        }
    }
}
