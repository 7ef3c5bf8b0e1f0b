package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jmca.core.pmi.WireMessage;
import org.jmca.stack.Launch;

/** Runs a job's PEs as child processes, and leaves nothing behind. */
public final class LocalJob {
    private static final long SHUTDOWN_SECONDS = 5;

    private final JobShape shape;
    private final Sink output = sink(FileDescriptor.out);
    private final Sink errors = sink(FileDescriptor.err);
    private final Outcome outcome = new Outcome(errors);
    private final List<Pe> pes = new ArrayList<>();
    private final List<Pump> pumps = new ArrayList<>();
    private final CountDownLatch ended = new CountDownLatch(1);

    private LocalJob(JobShape shape) {
        this.shape = shape;
    }

    /** Returns the job's exit status. */
    public static int run(JobShape shape, Program program, Settings settings) {
        LocalJob job = new LocalJob(shape);
        try (Janitor janitor = new Janitor()) {
            Invocation invocation = program.prepare(settings, janitor.folder().resolve("classes"))
                    .invocation(settings);
            return job.run(invocation, janitor);
        } catch (IOException | InterruptedException e) {
            throw CommandException.failure("cannot run the job: " + e);
        } finally {
            job.ended.countDown();
        }
    }

    private int run(Invocation invocation, Janitor janitor) throws IOException, InterruptedException {
        Path socket = janitor.folder().resolve("pmi");
        try (PmiServer server = new PmiServer(socket, pes, shape.nPes(), outcome)) {
            Supervisor supervisor = new Supervisor(pes, server, janitor, outcome, shape.timeout());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> shutDown(supervisor)));
            for (int number = 0; number < shape.nPes() && !supervisor.interrupted(); number++) {
                Pe pe = start(number, invocation, socket);
                pes.add(pe);
                janitor.guard(pes);
                supervisor.watch(pe);
            }
            int status = supervisor.run();
            long end = System.nanoTime();
            for (Pump pump : pumps) {
                pump.finish(end);
            }
            supervisor.account(errors);
            return status;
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
        pump(new Pump(process.getErrorStream(), errors, number, tag));
        return new Pe(number, process);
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
