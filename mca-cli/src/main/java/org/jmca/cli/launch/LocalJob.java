package org.jmca.cli.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.JobFolder;
import org.jmca.cli.os.JobLimits;
import org.jmca.cli.os.QuitSignal;
import org.jmca.cli.os.Signals;
import org.jmca.cli.output.JobOutput;
import org.jmca.cli.program.HostShare;
import org.jmca.cli.program.Invocation;
import org.jmca.cli.program.Program;
import org.jmca.cli.program.Settings;
import org.jmca.cli.report.ProfiledRun;
import org.jmca.core.pmi.LaunchClaim;
import org.jmca.core.pmi.WireMessage;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/** Runs a job's PEs as child processes, and leaves nothing behind. */
public final class LocalJob {
    private static final List<String> ENDING_SIGNALS = List.of("INT", "TERM", "HUP");

    /** Batch systems warn with these that time is running out. */
    private static final List<String> FORWARDED_SIGNALS = List.of("USR1", "USR2", "ALRM", "XCPU", "URG");

    /** The only wait for a PE that has a limit. A PE at a breakpoint cannot answer another's wish to connect. */
    private static final String CONNECT_TIMEOUT = "MCA_btl_verbs_connect_timeout";

    private final JobShape shape;
    private final List<Invocation> invocations;
    private final boolean userJvmOptions;
    private final JobOutput output;
    private final FailureLog failures;
    private final @Nullable ProfiledRun profile;
    private final List<PeProcess> pes = new ArrayList<>();

    private LocalJob(JobShape shape, Program program, Settings settings, JobFolder folder) {
        this.shape = shape;
        this.profile = settings.profileFolder().isEmpty() ? null : new ProfiledRun(Path.of(settings.profileFolder()));
        boolean recordsInJvm = profile != null && program.isJvm();
        this.invocations =
                invocations(shape, program, recordsInJvm ? ProfiledRun.bufferingIn(folder, settings) : settings);
        this.userJvmOptions = program.isJvm() && !settings.allJvmOptions().isEmpty();
        this.output = new JobOutput(shape.tagOutput());
        this.failures = new FailureLog(output::println);
    }

    /** Returns the job's exit status. */
    public static int run(JobShape shape, Program program, Settings settings) {
        JobLimits.require(shape.nPes(), program.isJvm());
        JobFolder folder = JobFolder.create();
        try (JobCleaner cleaner = new JobCleaner(folder)) {
            return new LocalJob(shape, program.prepare(settings, folder), settings, folder).run(folder, cleaner);
        } catch (IOException | InterruptedException e) {
            throw CommandException.failure("cannot run the job: " + e);
        }
    }

    /** Making one reads the class path, so PEs with equal options share theirs. */
    private static List<Invocation> invocations(JobShape shape, Program program, Settings settings) {
        HostShare share = HostShare.ofLocalJob(shape.nPes());
        Map<List<String>, Invocation> byOptions = new HashMap<>();
        List<Invocation> invocations = new ArrayList<>();
        for (int pe = 0; pe < shape.nPes(); pe++) {
            Settings own = settings.forPe(pe);
            for (DebugTarget target : shape.debugged()) {
                own = target.pe() == pe ? own.withJvmOption(target.jvmOption()) : own;
            }
            if (!byOptions.containsKey(own.jvmOptions())) {
                byOptions.put(own.jvmOptions(), program.invocation(own, share));
            }
            invocations.add(byOptions.get(own.jvmOptions()));
        }
        return invocations;
    }

    private int run(JobFolder folder, JobCleaner cleaner) throws IOException, InterruptedException {
        Path socket = folder.socket();
        try (PmiServer server = new PmiServer(pes, shape.nPes(), failures);
                QuitSignal quit = new QuitSignal()) {
            listen(server, socket, folder);
            Supervisor supervisor = new Supervisor(pes, server, cleaner, failures, shape);
            Signals.handle(ENDING_SIGNALS, supervisor::interrupt);
            Signals.handle(FORWARDED_SIGNALS, supervisor::forward);
            startAll(socket, supervisor);
            quit.handle(supervisor::requestReport);
            output.start(supervisor::stop);
            shape.debugged().forEach(target -> output.println(target.howToAttach()));
            return passLastOutput(supervisor, supervisor.run(output::println));
        } finally {
            // After an error of our own. The cleaner needs more processes for this, and those may have run out.
            for (PeProcess pe : pes) {
                pe.process.family().forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static void listen(PmiServer server, Path socket, JobFolder folder) {
        try {
            server.listen(socket);
        } catch (IOException e) {
            throw folder.unusable(String.valueOf(e.getMessage()));
        }
    }

    private void startAll(Path socket, Supervisor supervisor) {
        Descriptors.hideFromChildren();
        int noInput = Descriptors.openNull();
        for (int number = 0; number < shape.nPes() && !supervisor.stopping(); number++) {
            PeProcess pe = start(number, socket, number == 0 ? Descriptors.INPUT : noInput);
            pes.add(pe);
            supervisor.watch(pe);
        }
        Descriptors.close(noInput);
    }

    private PeProcess start(int number, Path socket, int input) {
        try (JobOutput.Pipes pipes = output.connect(number, userJvmOptions ? () -> pes.get(number).joined : null)) {
            List<String> command = invocations.get(number).command();
            var process =
                    ChildProcess.start(command, environment(number, socket), input, pipes.output(), pipes.errors());
            PeProcess pe = new PeProcess(number, process);
            pe.debugged = shape.debugged().stream().anyMatch(target -> target.pe() == number);
            return pe;
        }
    }

    private Map<String, String> environment(int number, Path socket) {
        Invocation invocation = invocations.get(number);
        Map<String, String> environment = invocation.wholeEnvironment();
        environment.put(WireMessage.SOCKET_VARIABLE, socket.toString());
        environment.put(WireMessage.PE_VARIABLE, Integer.toString(number));
        environment.put(WireMessage.SIZE_VARIABLE, Integer.toString(shape.nPes()));
        if (shape.fakeHosts() > 0) {
            environment.put(Launch.HOST_VARIABLE, "fake" + shape.hostOf(number));
        }
        if (!shape.debugged().isEmpty()) {
            environment.putIfAbsent(CONNECT_TIMEOUT, "1d");
        }
        if (invocation.isJvm()) {
            environment.put(LaunchClaim.VARIABLE, LaunchClaim.forChildren(environment));
        }
        return environment;
    }

    /** Waits for our readers however slow they are, but not far past the timeout or Ctrl-C. Returns the status. */
    private int passLastOutput(Supervisor supervisor, int status) throws InterruptedException {
        boolean complete = output.drain(supervisor::outOfTime);
        supervisor.account(output::println);
        if (!complete && !supervisor.stopping()) {
            output.println("mca: some of the job's output is lost: it was still unread when --timeout ran out");
        }
        if (profile != null) {
            profile.report(output::println);
        }
        output.close(supervisor::outOfTime);
        if (status != 0) {
            return status;
        }
        // A write may have failed, or a signal have come, after the last PE had ended.
        return supervisor.stopping() ? supervisor.stopStatus() : complete ? 0 : Supervisor.TIMEOUT_STATUS;
    }
}
