package org.jmca.cli.output;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.Signals;
import org.jmca.core.os.Libc;
import org.jspecify.annotations.Nullable;

/** A job's standard output and standard error. */
public final class JobOutput {
    /** The status of a command whose reader has gone. */
    public static final int CLOSED_PIPE_STATUS = ChildProcess.SIGNAL_BASE + Signals.PIPE;

    /** How long our readers get at the least. It outlasts a relay's wait for a silent pipe. */
    private static final Duration LAST_CALL = Duration.ofSeconds(3);

    private static final long TICK_MILLIS = 50;
    private static final int EPIPE = 32;
    private static final int ECONNRESET = 104;

    private final boolean tagged;
    private final Relay errors = new Relay(Descriptors.ERRORS);

    /** Null on a terminal or after {@code 2>&1}, where the two streams' lines must not mix either. */
    private final @Nullable Relay output = oneDestination() ? null : new Relay(Descriptors.OUTPUT);

    /** The descriptors to which a PE writes. They may be one, which keeps the order of its two streams. */
    public record Pipes(int output, int errors) implements AutoCloseable {
        /** Closes the launcher's copies. */
        @Override
        public void close() {
            Descriptors.close(errors);
            if (output != errors) {
                Descriptors.close(output);
            }
        }
    }

    public JobOutput(boolean tagged) {
        this.tagged = tagged;
    }

    /** Makes a PE's pipes, before {@link #start}. With {@code joined}, JVMs' refusals to start are shown only once. */
    public Pipes connect(int pe, @Nullable BooleanSupplier joined) {
        byte[] tag = (tagged ? "[" + pe + "] " : "").getBytes(US_ASCII);
        int errorPipe = connect(errors, tag, joined);
        return new Pipes(output == null ? errorPipe : connect(output, tag, null), errorPipe);
    }

    private static int connect(Relay relay, byte[] tag, @Nullable BooleanSupplier joined) {
        Descriptors.Pipe pipe = Descriptors.pipe();
        relay.add(pipe.readEnd(), tag, joined);
        return pipe.writeEnd();
    }

    /** Starts copying. If a stream cannot be written, {@code stopJob} gets the status with which to end. */
    public void start(IntConsumer stopJob) {
        errors.start(error -> stopJob.accept(failed("standard error", error)));
        if (output != null) {
            output.start(error -> stopJob.accept(failed("standard output", error)));
            output.close();
        }
    }

    private int failed(String stream, long error) {
        if (error == -EPIPE || error == -ECONNRESET) {
            return CLOSED_PIPE_STATUS;
        }
        println("mca: cannot write to " + stream + ": " + Libc.describe(error)
                + ". The job's output is incomplete; send it to a place that is writable and has room.");
        return 1;
    }

    /** Queues a message for standard error, from any thread. */
    public void println(String text) {
        errors.println(text);
    }

    /**
     * Waits for the ended PEs' output, however slow our readers are, until the condition holds.
     *
     * @return whether all of it has been written
     */
    public boolean drain(BooleanSupplier outOfTime) throws InterruptedException {
        errors.drain();
        if (output == null) {
            return await(List.of(errors.drained), outOfTime);
        }
        output.drain();
        return await(List.of(errors.drained, output.closed), outOfTime);
    }

    /** Waits likewise for the launcher's last messages. */
    public void close(BooleanSupplier outOfTime) throws InterruptedException {
        errors.close();
        await(List.of(errors.closed), outOfTime);
    }

    private static boolean await(List<CountDownLatch> latches, BooleanSupplier outOfTime) throws InterruptedException {
        long lastCall = System.nanoTime() + LAST_CALL.toNanos();
        for (CountDownLatch latch : latches) {
            while (!latch.await(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
                if (System.nanoTime() - lastCall > 0 && outOfTime.getAsBoolean()) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean oneDestination() {
        try {
            return Files.isSameFile(Path.of("/proc/self/fd/1"), Path.of("/proc/self/fd/2"));
        } catch (IOException oneIsClosed) {
            return false;
        }
    }
}
