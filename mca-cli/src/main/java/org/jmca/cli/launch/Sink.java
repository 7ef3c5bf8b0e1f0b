package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One of the launcher's output streams, on which no two writers share a line. */
final class Sink {
    private static final int NOBODY = -1;
    private static final int LAUNCHER = -2;

    private final OutputStream stream;
    private int midLine = NOBODY;
    private @Nullable ExecutorService printer;

    Sink(OutputStream stream) {
        this.stream = stream;
    }

    /** Writes a PE's bytes, each line after the tag. A line left open is ended only if another writer follows. */
    synchronized void write(int pe, byte[] tag, byte[] bytes, int length) throws IOException {
        if (midLine != NOBODY && midLine != pe) {
            stream.write('\n');
            midLine = NOBODY;
        }
        for (int start = 0, end; start < length; start = end) {
            end = tag.length == 0 ? length : endOfLine(bytes, start, length);
            if (midLine == NOBODY) {
                stream.write(tag);
            }
            stream.write(bytes, start, end - start);
            midLine = bytes[end - 1] == '\n' ? NOBODY : pe;
        }
        stream.flush();
    }

    /** Queues a message of the launcher's, from the job's loop, which must go on even if nobody reads. */
    void println(String text) {
        printer().execute(() -> print(text));
    }

    /** Waits until the launcher's messages are written, or that time is up. None may follow. */
    void awaitPrinted(Duration limit) throws InterruptedException {
        if (printer != null) {
            printer.shutdown();
            boolean _ = printer.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private ExecutorService printer() {
        if (printer == null) {
            printer = Executors.newSingleThreadExecutor(
                    Thread.ofPlatform().name("mca-printer").daemon().factory());
        }
        return printer;
    }

    private void print(String text) {
        byte[] bytes = (text.stripTrailing() + "\n").getBytes(UTF_8);
        try {
            write(LAUNCHER, new byte[0], bytes, bytes.length);
        } catch (IOException nobodyReads) {
            // The status still tells.
        }
    }

    private static int endOfLine(byte[] bytes, int start, int length) {
        int end = start + 1;
        while (end < length && bytes[end - 1] != '\n') {
            end++;
        }
        return end;
    }
}
