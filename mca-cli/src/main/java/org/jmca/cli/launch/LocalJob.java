package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Invocation;
import org.jmca.cli.program.Program;
import org.jmca.cli.program.Settings;
import org.jmca.core.pmi.WireMessage;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/** Runs a job's PEs as child processes, and leaves nothing behind. */
public final class LocalJob {
    private static final long SHUTDOWN_SECONDS = 5;

    /** How long our readers get once {@code --timeout} has run out. It outlasts a pump's wait for a silent pipe. */
    private static final Duration LAST_CALL = Duration.ofSeconds(3);

    private final JobShape shape;
    private final @Nullable JvmRefusals refusals;
    private final Sink output = sink(FileDescriptor.out);
    private final Sink errors = sink(FileDescriptor.err);
    private final FailureLog failures = new FailureLog(errors);
    private final List<Pe> pes = new ArrayList<>();
    private final List<Pump> pumps = new ArrayList<>();
    private final CountDownLatch ended = new CountDownLatch(1);

    private LocalJob(JobShape shape, Settings settings) {
        this.shape = shape;
        this.refusals = settings.jvmOptions().isEmpty() ? null : new JvmRefusals();
    }

    /** Returns the job's exit status. */
    public static int run(JobShape shape, Program program, Settings settings) {
        LocalJob job = new LocalJob(shape, settings);
        try (JobCleaner cleaner = new JobCleaner()) {
            Invocation invocation = program.prepare(settings, cleaner.folder().resolve("classes"))
                    .invocation(settings);
            return job.run(invocation, cleaner);
        } catch (IOException | InterruptedException e) {
            throw CommandException.failure("cannot run the job: " + e);
        } finally {
            job.ended.countDown();
        }
    }

    private int run(Invocation invocation, JobCleaner cleaner) throws IOException, InterruptedException {
        Path socket = cleaner.folder().resolve("pmi");
        try (PmiServer server = new PmiServer(socket, pes, shape.nPes(), failures)) {
            Supervisor supervisor = new Supervisor(pes, server, cleaner, failures, shape.timeout());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(supervisor)));
            for (int number = 0; number < shape.nPes() && !supervisor.interrupted(); number++) {
                Pe pe = start(number, invocation, socket);
                pes.add(pe);
                cleaner.guard(pes);
                supervisor.watch(pe);
            }
            return passLastOutput(supervisor, supervisor.run());
        }
    }

    /** Waits for our readers however slow they are, but not far past the timeout. Returns the status. */
    private int passLastOutput(Supervisor supervisor, int status) throws InterruptedException {
        Thread finisher = new Thread(this::finishPumps, "mca-last-output");
        finisher.setDaemon(true);
        finisher.start();
        boolean complete = finisher.join(patience(supervisor));
        supervisor.account(errors);
        if (!complete) {
            errors.println("mca: some of the job's output is lost: it was still unread when --timeout ran out");
        }
        errors.awaitPrinted(patience(supervisor));
        return complete || status != 0 ? status : Supervisor.TIMEOUT_STATUS;
    }

    private static Duration patience(Supervisor supervisor) {
        Duration left = supervisor.timeLeft();
        return left.compareTo(LAST_CALL) > 0 ? left : LAST_CALL;
    }

    private void finishPumps() {
        long end = System.nanoTime();
        try {
            for (Pump pump : pumps) {
                pump.finish(end);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Pe start(int number, Invocation invocation, Path socket) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(invocation.command());
        builder.redirectInput(number == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
        Map<String, String> environment = builder.environment();
        environment.putAll(invocation.environment());
        environment.put(WireMessage.SOCKET_VARIABLE, socket.toString());
        environment.put(WireMessage.PE_VARIABLE, Integer.toString(number));
        environment.put(WireMessage.SIZE_VARIABLE, Integer.toString(shape.nPes()));
        if (shape.fakeHosts() > 0) {
            environment.put(Launch.HOST_VARIABLE, "fake" + shape.hostOf(number));
        }
        Process process = builder.start();
        byte[] tag = (shape.tagOutput() ? "[" + number + "] " : "").getBytes(US_ASCII);
        pump(new Pump(process.getInputStream(), output, number, tag));
        Pe pe = new Pe(number, process);
        pump(new Pump(refusals == null ? process.getErrorStream() : refusals.errorsOf(pe), errors, number, tag));
        return pe;
    }

    private void pump(Pump pump) {
        pumps.add(pump);
        pump.start();
    }

    /** Runs on Ctrl-C, SIGTERM and SIGHUP, after which the JVM exits with that signal's status. */
    private void shutDown(Supervisor supervisor) {
        if (ended.getCount() > 0) {
            supervisor.interrupt();
            try {
                boolean _ = ended.await(SHUTDOWN_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static Sink sink(FileDescriptor descriptor) {
        return new Sink(new BufferedOutputStream(new FileOutputStream(descriptor)));
    }
}
