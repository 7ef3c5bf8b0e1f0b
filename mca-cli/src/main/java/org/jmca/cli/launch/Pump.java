package org.jmca.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;

/** Copies one stream of a PE to a sink, in whole lines. */
final class Pump implements Runnable {
    /** A longer line is passed on in pieces, so that memory stays bounded. */
    static final int MAX_LINE = 1 << 20;

    /** A pipe that stays open and silent looks like a thread that gets no core, so this outlasts a heavy load. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration GLANCE = Duration.ofMillis(50);

    private final InputStream source;
    private final Sink sink;
    private final int pe;
    private final byte[] tag;
    private final Thread thread = new Thread(this, "mca-pump");
    private byte[] buffer = new byte[8192];
    private int length;
    private long lastActive = System.nanoTime();
    private boolean ended;

    Pump(InputStream source, Sink sink, int pe, byte[] tag) {
        this.source = source;
        this.sink = sink;
        this.pe = pe;
        this.tag = tag;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void run() {
        // When our reader has gone, closing the pipe lets the PE know, as if it wrote to that reader itself.
        try (source) {
            for (int count; (count = source.read(buffer, length, buffer.length - length)) >= 0; ) {
                take(count);
            }
            end();
        } catch (IOException readerGone) {
            // Nobody wants the rest.
        }
    }

    private synchronized void take(int count) throws IOException {
        if (!ended) {
            length += count;
            pass(count);
            lastActive = System.nanoTime();
        }
    }

    /** Passes on a last line that has no end. A read that is under way touches only the bytes after it. */
    private synchronized void end() {
        try {
            if (!ended && length > 0) {
                sink.write(pe, tag, buffer, length);
            }
        } catch (IOException readerGone) {
            // Nobody wants it.
        }
        ended = true;
    }

    private void pass(int fresh) throws IOException {
        int end = length;
        while (end > length - fresh && buffer[end - 1] != '\n') {
            end--;
        }
        if (end == length - fresh) {
            end = length == MAX_LINE ? length : 0;
        }
        if (end > 0) {
            sink.write(pe, tag, buffer, end);
            length -= end;
            System.arraycopy(buffer, end, buffer, 0, length);
        } else if (length == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * length);
        }
    }

    /**
     * Waits for an ended PE's output, however slow our reader is, but not for a child of it that keeps the pipe.
     *
     * @param jobEnd the {@link System#nanoTime} at which all PEs had ended, so that all pumps share one wait
     */
    void finish(long jobEnd) throws InterruptedException {
        while (!thread.join(GLANCE)) {
            if (silentTooLong(jobEnd)) {
                end();
                return;
            }
        }
    }

    private synchronized boolean silentTooLong(long jobEnd) {
        long now = System.nanoTime();
        return Math.min(now - jobEnd, now - lastActive) > PATIENCE.toNanos();
    }
}
