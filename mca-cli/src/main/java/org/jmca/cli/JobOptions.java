package org.jmca.cli;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import org.jmca.cli.launch.DebugTarget;
import org.jmca.cli.launch.JobShape;
import org.jmca.cli.launch.LocalJob;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.OwnProcess;
import org.jmca.cli.program.Program;
import org.jmca.cli.program.Settings;
import org.jmca.component.select.Selector;
import org.jmca.core.pmi.ForeignLauncher;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of the commands that start PEs, as a picocli mixin. */
public final class JobOptions {
    private static final String ADDRESS = "pmi_tcp_address";
    private static final int BUILT_IN_PES = 2;
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(10);

    @Option(
            names = {"-n", "-np"},
            paramLabel = "N",
            description = "The number of PEs, from 1 to " + JobShape.MAX_PES + ".")
    @Nullable
    Integer nPes;

    @Option(
            names = "--fake-hosts",
            paramLabel = "H",
            description = "Deal the PEs in blocks onto H pretended hosts, which share no memory.")
    @Nullable
    Integer fakeHosts;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "After this time (30s, 5m), show what each PE waits for and exit with 124.")
    @Nullable
    String timeout;

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "How long PEs have between SIGTERM and SIGKILL. Default: 10s.")
    @Nullable
    String grace;

    @Option(names = "--tag-output", description = "Start each line of output with its PE's number.")
    boolean tagOutput;

    @Option(
            names = "--debug",
            paramLabel = "PE[:PORT]",
            preprocessor = PeCheck.class,
            description = "Have this PE wait for a debugger on loopback. Default port: " + DebugTarget.FIRST_PORT + ".")
    List<String> debug = new ArrayList<>();

    /** Refuses a {@code --debug} without its PE, before the next word is taken for one. */
    static final class PeCheck implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> words, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            if (words.isEmpty() || !words.peek().matches("-?[\\d:]+")) {
                throw new ParameterException(
                        command.commandLine(),
                        "--debug needs PE or PE:PORT before the program, as in \"--debug 1 App.java\", but "
                                + (words.isEmpty() ? "nothing" : "\"" + words.peek() + "\"") + " follows it");
            }
            return false;
        }
    }

    /** Runs the user's program on this machine, and returns the job's status. */
    int run(Program program, Settings settings) {
        Optional<ForeignLauncher> launcher = ForeignLauncher.withSeveralTasks(OwnProcess.environment());
        // Below another "mca run" it is a nested job. As a cluster's task it is almost surely a mistake.
        if (launcher.isPresent() && launcher.get() != ForeignLauncher.MCA_RUN) {
            throw CommandException.usage(launcher.get().describe(OwnProcess.environment())
                    + ", and \"mca run\" would start a job in each. Use \"mca exec\" to be one PE of its job.");
        }
        if (nPes == null) {
            throw CommandException.usage("give the number of PEs before the program, as in -n 4");
        }
        if (!debug.isEmpty() && !program.isJvm()) {
            throw CommandException.usage("--debug cannot reach a JVM that another command starts: have that command"
                    + " give java -agentlib:jdwp=... where JMCA_PE has the PE's number");
        }
        return LocalJob.run(shape(nPes), program, settings);
    }

    /**
     * Runs one of the command's own programs. As one of a launcher's tasks, or given an address to meet at, this process
     * becomes a PE of that job and the call does not return. Otherwise it starts a job, of two PEs by default, and returns its status.
     */
    public int runOrJoin(Program program, Settings settings) {
        Optional<ForeignLauncher> launcher = ForeignLauncher.withSeveralTasks(OwnProcess.environment());
        if (launcher.isEmpty() && (nPes != null || !hasAddress(settings.applyHere()))) {
            return LocalJob.run(shape(nPes == null ? BUILT_IN_PES : nPes), program, settings);
        }
        if (nPes != null || fakeHosts != null || timeout != null || grace != null || tagOutput || !debug.isEmpty()) {
            throw CommandException.usage(
                    launcher.map(other -> other.describe(OwnProcess.environment()))
                                    .orElse(ADDRESS + " is set")
                            + ", so it decides on the job: leave out -n, --fake-hosts, --timeout, --grace, --debug and --tag-output");
        }
        throw program.exec(settings);
    }

    private static boolean hasAddress(Launch launch) {
        try (Selector selector =
                Selector.create(launch.environment(), launch.properties(), null, List.of(), List.of())) {
            return selector.report().stream()
                    .flatMap(framework -> framework.components().stream())
                    .flatMap(component -> component.parameters().stream())
                    .anyMatch(parameter -> parameter.name().equals(ADDRESS)
                            && !parameter.value().isBlank());
        }
    }

    private JobShape shape(int pes) {
        if (pes < 1 || pes > JobShape.MAX_PES) {
            throw CommandException.usage(
                    "-n must be from 1 to " + JobShape.MAX_PES + ", not " + pes
                            + (pes < 1
                                    ? ""
                                    : ". Start larger jobs with \"mca exec\", under srun, mpirun or mpiexec or at pmi_tcp_address."));
        }
        if (fakeHosts != null && (fakeHosts < 1 || fakeHosts > pes)) {
            throw CommandException.usage(
                    "--fake-hosts must be from 1 to the number of PEs, " + pes + ", not " + fakeHosts);
        }
        return new JobShape(
                pes,
                fakeHosts == null ? 0 : fakeHosts,
                timeout == null ? null : duration("--timeout", timeout, false),
                grace == null ? DEFAULT_GRACE : duration("--grace", grace, true),
                tagOutput,
                DebugTarget.parse(debug, pes));
    }

    /** A bare number means seconds, as it does to timeout(1) and mpirun. */
    private static Duration duration(String option, String text, boolean mayBeZero) {
        boolean bare = !text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1));
        try {
            Duration time = ConfigValueFactory.fromAnyRef(bare ? text + "s" : text)
                    .atKey("time")
                    .getDuration("time");
            if (time.isPositive() || (mayBeZero && time.isZero())) {
                return time;
            }
        } catch (ConfigException noTime) {
            // The message below is clearer.
        }
        throw CommandException.usage(option + " must be a time" + (mayBeZero ? "" : " above 0")
                + ", such as 30s or 5m, not \"" + text + "\"");
    }
}
