package org.jmca.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jmca.component.Component;
import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/**
 * A job whose PEs are threads of this JVM. Each has a whole stack of its own, made of the real components.
 *
 * {@snippet :
 * List<Long> sums = TestJob.of(4).hosts(2).call(shmem -> shmem.world().allReduce(shmem.myPe(), Op.SUM));
 * }
 *
 * <p>A job fails if a PE throws or exits with a status other than 0, if it outlasts its timeout, gives a warning that
 * was not {@linkplain #expectWarning expected}, or leaves threads, mappings or file descriptors behind. PEs see neither
 * this process's environment and {@code mca.*} properties nor the user's own configuration files. They do share static
 * fields and the standard streams.
 *
 * <p>The setters change this object and return it. It can be run any number of times, by one thread at a time.
 */
public final class TestJob {
    /** The most PEs. */
    public static final int MAX_PES = 4096;

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private final int nPes;
    private final List<Map<String, String>> parameters = new ArrayList<>();
    private final List<Map<String, String>> environments = new ArrayList<>();
    private final List<IntFunction<? extends Component<?>>> components = new ArrayList<>();
    private final List<String> expectedWarnings = new ArrayList<>();
    private Consumer<String> reportListener = _ -> {};
    private int[] hosts;
    private Duration timeout = underDebugger() ? Duration.ofDays(1) : DEFAULT_TIMEOUT;
    private @Nullable Fabric fabric;
    private boolean checksLeaks = true;

    /**
     * What each PE computes.
     *
     * @param <T> the type of the result
     */
    @FunctionalInterface
    public interface PeFunction<T extends @Nullable Object> {
        /** Runs on one PE. */
        T apply(Shmem shmem) throws Exception;
    }

    /** An application's {@code main}, which calls {@code Shmem.run} or {@code Shmem.init} on the same thread. */
    @FunctionalInterface
    public interface Main {
        /** Runs on one PE. */
        void main(String[] args) throws Exception;
    }

    private TestJob(int nPes) {
        this.nPes = nPes;
        this.hosts = new int[nPes];
        for (int pe = 0; pe < nPes; pe++) {
            parameters.add(new HashMap<>());
            environments.add(new HashMap<>());
        }
    }

    /** Describes a job of that many PEs, on one host. */
    public static TestJob of(int nPes) {
        if (nPes < 1 || nPes > MAX_PES) {
            throw new IllegalArgumentException("a test job has from 1 to " + MAX_PES + " PEs, not " + nPes);
        }
        return new TestJob(nPes);
    }

    /** Deals the PEs in blocks onto that many pretended hosts, which share no memory. */
    public TestJob hosts(int count) {
        if (count < 1 || count > nPes) {
            throw new IllegalArgumentException(nPes + " PEs fill from 1 to " + nPes + " hosts, not " + count);
        }
        return hosts(pe -> pe * count / nPes);
    }

    /** Puts each PE on the pretended host of that number, whose name is {@code hostN}: {@code pe -> pe % 2}. */
    public TestJob hosts(IntUnaryOperator hostOfPe) {
        int[] placed = new int[nPes];
        Arrays.setAll(placed, hostOfPe);
        hosts = placed;
        return this;
    }

    /** Sets a parameter on every PE, as {@code --mca NAME VALUE} does. */
    public TestJob set(String name, Object value) {
        for (int pe = 0; pe < nPes; pe++) {
            set(pe, name, value);
        }
        return this;
    }

    /** Sets a parameter on one PE. */
    public TestJob set(int pe, String name, Object value) {
        parameters.get(pe).put(name, value.toString());
        return this;
    }

    /** Sets a variable in the environment that the stacks see, which is otherwise empty. */
    public TestJob environment(String name, String value) {
        environments.forEach(environment -> environment.put(name, value));
        return this;
    }

    /** Sets a variable in the environment of one PE. */
    public TestJob environment(int pe, String name, String value) {
        environments.get(pe).put(name, value);
        return this;
    }

    /** Adds a component to those that are discovered. The factory makes a new instance for each PE. */
    public TestJob component(Supplier<? extends Component<?>> factory) {
        return componentPerPe(_ -> factory.get());
    }

    /** Does {@link #component} with a factory that is told the PE. */
    public TestJob componentPerPe(IntFunction<? extends Component<?>> factory) {
        components.add(factory);
        return this;
    }

    /**
     * Joins the hosts by a simulated fabric in place of TCP: the {@code btl} parameter is {@code sm,sim} unless it is
     * set. With {@code btl=sim}, PEs of one host use the fabric too.
     */
    public TestJob fabric(Fabric fabric) {
        this.fabric = fabric;
        return this;
    }

    /** Fails a job that takes longer, saying what each PE waits for. It is a minute, or a day under a debugger. */
    public TestJob timeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("the timeout must be positive, not " + timeout);
        }
        this.timeout = timeout;
        return this;
    }

    /** Allows warnings that contain this text, and fails the job if there is none. */
    public TestJob expectWarning(String text) {
        expectedWarnings.add(text);
        return this;
    }

    /** Hands each warning, note or error to a listener as it is reported, on any thread. It must not wait. */
    public TestJob onReport(Consumer<String> listener) {
        reportListener = listener;
        return this;
    }

    /**
     * Leaves out the leak checks. They compare the whole process before and after, so they would blame this job for
     * another that runs at the same time, or for a socket that the program keeps on purpose.
     */
    public TestJob withoutLeakChecks() {
        checksLeaks = false;
        return this;
    }

    /** Runs the program on every PE, and throws as {@link Outcome#orThrow} does. */
    public Outcome run(Program program) {
        return attempt(program).orThrow();
    }

    /** Like {@link #run}, but returns each PE's result. */
    public <T extends @Nullable Object> List<T> call(PeFunction<T> function) {
        AtomicReferenceArray<T> results = new AtomicReferenceArray<>(nPes);
        run(shmem -> results.set(shmem.myPe(), function.apply(shmem)));
        return IntStream.range(0, nPes).mapToObj(results::get).toList();
    }

    /** Runs an application's {@code main} on every PE. Its {@code run} and {@code exit} end the job, not the JVM. */
    public Outcome runMain(Main main, String... args) {
        return attemptMain(main, args).orThrow();
    }

    /** Like {@link #run}, but returns a failed job's outcome too. */
    public Outcome attempt(Program program) {
        return execute(pe -> pe.run(program));
    }

    /** Like {@link #runMain}, but returns a failed job's outcome too. */
    public Outcome attemptMain(Main main, String... args) {
        return execute(_ -> main.main(args.clone()));
    }

    private Outcome execute(PeThread.Body body) {
        Leaks leaks = checksLeaks ? new Leaks() : null;
        Simulation simulation = fabric == null ? null : fabric.start(nPes);
        Execution execution = new Execution(nPes, reportListener);
        for (int pe = 0; pe < nPes; pe++) {
            TestLauncher launcher = new TestLauncher(execution, pe);
            execution.add(new PeThread(execution, launcher, surroundings(execution, launcher, simulation), body));
        }
        execution.runFor(timeout);
        List<String> leaked = leaks == null ? List.of() : leaks.since(execution.group);
        return execution.outcome(toString(), expectedWarnings, leaked);
    }

    private Launch surroundings(Execution execution, TestLauncher launcher, @Nullable Simulation simulation) {
        int pe = launcher.myPe();
        Map<String, String> variables = new HashMap<>(environments.get(pe));
        variables.putIfAbsent(Launch.HOST_VARIABLE, "host" + hosts[pe]);
        Map<String, String> properties = new HashMap<>(Map.of("mca.pmi", launcher.name()));
        parameters.get(pe).forEach((name, value) -> properties.put("mca." + name, value));
        List<Component<?>> extra = new ArrayList<>();
        components.forEach(factory -> extra.add(factory.apply(pe)));
        if (simulation != null) {
            extra.add(new SimComponent(simulation, pe, hosts[pe]));
            properties.putIfAbsent("mca.btl", "sm," + SimComponent.NAME);
        }
        extra.add(launcher);
        return new Launch(variables, properties, extra, execution::exited);
    }

    private static boolean underDebugger() {
        return ProcessHandle.current().info().commandLine().orElse("").contains("jdwp");
    }

    /** Says what is needed to run the job again, the fabric's seed included. */
    @Override
    public String toString() {
        long hostCount = Arrays.stream(hosts).distinct().count();
        return "a job of " + nPes + (nPes == 1 ? " PE" : " PEs")
                + (hostCount == 1 ? "" : " on " + hostCount + " hosts")
                + (parameters.getFirst().isEmpty() ? "" : " with " + parameters.getFirst())
                + (fabric == null ? "" : " over " + fabric);
    }
}
