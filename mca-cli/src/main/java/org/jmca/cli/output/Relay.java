package org.jmca.cli.output;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.JobLimits;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/** The thread that copies the PEs' pipes and the launcher's messages to one of the launcher's streams. */
final class Relay {
    /** How long the pipes may stay open and silent after the PEs have ended. A PE's child may keep one for ever. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(2);

    private static final int TICK_MILLIS = 20;
    private static final int CHUNK_BYTES = 1 << 16;
    private static final int EFD_CLOEXEC = 0x80000;

    /** Counted down when all of the PEs' output has been written. */
    final CountDownLatch drained = new CountDownLatch(1);

    /** Counted down when the launcher's messages have been written too. */
    final CountDownLatch closed = new CountDownLatch(1);

    private final int destination;
    private final LineMerger merger;
    private final JvmRefusalFilter refusals = new JvmRefusalFilter();
    private final List<Source> sources = new ArrayList<>();
    private final Queue<String> messages = new ConcurrentLinkedQueue<>();
    private final LineBuffer launcher;
    private final int wakeUps = (int) NativeFunction.ofInt("eventfd").call(0, EFD_CLOEXEC);
    private LongConsumer onWriteError = _ -> {};
    private long lastActive;
    private volatile long pesEndedAt;
    private volatile boolean pesEnded;
    private volatile boolean closing;

    private record Source(int descriptor, LineBuffer buffer) {}

    Relay(int destination) {
        this.destination = destination;
        merger = new LineMerger(
                new BufferedOutputStream(new Destination(), CHUNK_BYTES), Descriptors.isTerminal(destination));
        launcher = merger.addWriter(new byte[0]);
    }

    /** Takes over a pipe, before {@link #start}. With {@code joined}, a JVM's refusal in it is shown only once. */
    void add(int pipe, byte[] tag, @Nullable BooleanSupplier joined) {
        LineBuffer buffer = merger.addWriter(tag);
        sources.add(new Source(pipe, buffer));
        if (joined != null) {
            refusals.watch(buffer, joined);
        }
    }

    /** Starts copying. The first write that fails gives its -errno to the callback, and all from then on is dropped. */
    void start(LongConsumer writeErrorHandler) {
        onWriteError = writeErrorHandler;
        JobLimits.startThread("mca-output", this::run);
    }

    /** Queues a message of the launcher's. It never blocks, since the job's loop must go on even if nobody reads. */
    void println(String text) {
        messages.add(text.stripTrailing() + "\n");
        wakeUp();
    }

    /** Says that the PEs have ended. */
    void drain() {
        pesEndedAt = System.nanoTime();
        pesEnded = true;
        wakeUp();
    }

    /** Says that no message follows. */
    void close() {
        closing = true;
        wakeUp();
    }

    private void wakeUp() {
        NativeFunction.ofInt("eventfd_write").call(wakeUps, 1);
    }

    private void run() {
        lastActive = System.nanoTime();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment chunk = arena.allocate(CHUNK_BYTES);
            for (boolean last = false; !last; ) {
                boolean active = readPipes(chunk);
                boolean done = pesEnded && (sources.isEmpty() || (!active && silentTooLong()));
                if (done) {
                    List.copyOf(sources).forEach(this::end);
                }
                last = done && closing;
                write(System.nanoTime());
                if (active) {
                    // Only now, since a slow reader's time is not the pipes' silence.
                    lastActive = System.nanoTime();
                }
                if (done) {
                    drained.countDown();
                }
            }
        } finally {
            drained.countDown();
            closed.countDown();
        }
    }

    /** Waits until there is something to do, and returns whether a pipe had anything. */
    private boolean readPipes(MemorySegment chunk) {
        int[] descriptors = new int[sources.size() + 1];
        for (int i = 0; i < sources.size(); i++) {
            descriptors[i] = sources.get(i).descriptor();
        }
        descriptors[sources.size()] = wakeUps;
        boolean[] ready = Descriptors.awaitReadable(descriptors, pesEnded || merger.isHolding() ? TICK_MILLIS : -1);
        if (ready[sources.size()]) {
            Libc.READ.call(wakeUps, chunk.address(), Long.BYTES);
        }
        boolean active = false;
        for (int i = sources.size() - 1; i >= 0; i--) {
            if (ready[i]) {
                read(sources.get(i), chunk);
                active = true;
            }
        }
        return active;
    }

    private void read(Source source, MemorySegment chunk) {
        long count = Libc.READ.call(source.descriptor(), chunk.address(), CHUNK_BYTES);
        if (count > 0) {
            source.buffer().append(chunk.asSlice(0, count).toArray(JAVA_BYTE), System.nanoTime());
        } else {
            end(source);
        }
    }

    private void end(Source source) {
        source.buffer().ended = true;
        sources.removeIf(each -> each.descriptor() == source.descriptor());
        Descriptors.close(source.descriptor());
    }

    private boolean silentTooLong() {
        long now = System.nanoTime();
        return Math.min(now - pesEndedAt, now - lastActive) > MAX_SILENCE.toNanos();
    }

    private void write(long now) {
        for (String message; (message = messages.poll()) != null; ) {
            launcher.append(message.getBytes(UTF_8), now);
        }
        refusals.decide(now);
        try {
            merger.pass(now);
        } catch (IOException e) {
            throw new UncheckedIOException("the destination reports its errors and throws none", e);
        }
    }

    /** After an error it drops what it gets, so that PEs can still print while they save their work. */
    private final class Destination extends OutputStream {
        private boolean failed;

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            long result = failed ? 0 : Descriptors.write(destination, bytes, offset, length);
            if (result < 0) {
                failed = true;
                onWriteError.accept(result);
            }
        }
    }
}
