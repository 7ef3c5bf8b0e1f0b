package org.jmca.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Runs the real {@code mca} command, or any other, with a time limit.
 *
 * {@snippet :
 * Jobs.Result result = Jobs.mca("run", "-n", "2", "-cp", Jobs.testClasses(), Ring.class.getName()).run();
 * }
 */
public final class Jobs {
    private final ProcessBuilder builder;
    private Duration timeout = Duration.ofSeconds(60);
    private String input = "";

    private Jobs(List<String> command) {
        builder = new ProcessBuilder(command).directory(root().toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("MCA_") || name.startsWith("JMCA_"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    }

    /** {@code mca} with these arguments, in the checkout's root. */
    public static Jobs mca(String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(script());
        return new Jobs(command);
    }

    /** Any command, in the checkout's root. */
    public static Jobs command(String... words) {
        return new Jobs(List.of(words));
    }

    /** The path of the built {@code mca} command. */
    public static String script() {
        return System.getProperty(
                "mcatest.command", root().resolve("mca-cli/target/jmca/bin/mca").toString());
    }

    /** The class path entry that holds these tests' programs. */
    public static String testClasses() {
        return classPathOf(Jobs.class);
    }

    /** The folder or jar from which that class was loaded. */
    public static String classPathOf(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The checkout's root. */
    public static Path root() {
        return Path.of(testClasses(), "../../..").normalize();
    }

    public Jobs timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    public Jobs environment(Map<String, String> variables) {
        builder.environment().putAll(variables);
        return this;
    }

    public Jobs directory(Path folder) {
        builder.directory(folder.toFile());
        return this;
    }

    public Jobs input(String text) {
        input = text;
        return this;
    }

    /** Runs it to its end, and fails the test if that takes longer than the time limit. */
    public Result run() {
        try (Running running = start()) {
            return running.finish();
        }
    }

    /** Starts it, for a test that acts meanwhile. */
    public Running start() {
        try {
            return new Running(this, Files.createTempDirectory("jmca-test"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How a command ended. */
    public record Result(int status, String out, String err) {
        /** Fails the test, showing all output, unless the status is the given one. */
        public Result expect(int expected) {
            if (status != expected) {
                throw new AssertionError("expected status " + expected + ", but got " + this);
            }
            return this;
        }
    }

    /** A command under way. Closing it kills what is left of it. */
    public static final class Running implements AutoCloseable {
        private final Path folder;
        private final Process process;
        private final long deadline;
        private final List<String> command;

        private Running(Jobs job, Path folder) throws IOException {
            this.folder = folder;
            command = job.builder.command();
            deadline = System.nanoTime() + job.timeout.toNanos();
            process = job.builder
                    .redirectInput(
                            Files.writeString(folder.resolve("in"), job.input).toFile())
                    .redirectOutput(folder.resolve("out").toFile())
                    .redirectError(folder.resolve("err").toFile())
                    .start();
        }

        public ProcessHandle handle() {
            return process.toHandle();
        }

        /** Waits until the standard output so far meets the condition, and returns it. */
        public String awaitOutput(Predicate<String> condition) {
            while (true) {
                boolean ended = waitFor(20_000_000);
                String out = read("out");
                if (condition.test(out)) {
                    return out;
                }
                if (ended || System.nanoTime() > deadline) {
                    throw failure("did not print what was awaited");
                }
            }
        }

        public Result finish() {
            if (!waitFor(deadline - System.nanoTime())) {
                throw failure("timed out");
            }
            return new Result(process.exitValue(), read("out"), read("err"));
        }

        private boolean waitFor(long nanos) {
            try {
                return process.waitFor(nanos, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                throw failure("was interrupted");
            }
        }

        private AssertionError failure(String what) {
            return new AssertionError(command + " " + what + "\nout: " + read("out") + "\nerr: " + read("err"));
        }

        private String read(String name) {
            try {
                return new String(Files.readAllBytes(folder.resolve(name)), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {
            if (process.isAlive()) {
                List<ProcessHandle> below = process.descendants().toList();
                process.destroyForcibly();
                below.forEach(ProcessHandle::destroyForcibly);
            }
            for (String name : List.of("in", "out", "err", "")) {
                folder.resolve(name).toFile().delete();
            }
        }
    }
}
