package org.jmca.cli.launch;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Copies one stream of a PE to a sink, in whole lines. */
final class Pump implements Runnable {
    /** A longer line is passed on in pieces, so that memory stays bounded. */
    static final int MAX_LINE = 1 << 20;

    private static final long PATIENCE_MILLIS = 200;

    private final InputStream source;
    private final Sink sink;
    private final int pe;
    private final byte[] tag;
    private final Thread thread = new Thread(this, "mca-pump");
    private byte[] buffer = new byte[8192];
    private int length;
    private volatile long turns;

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
            for (int count; (count = read()) >= 0; ) {
                length += count;
                pass(count);
            }
            if (length > 0) {
                sink.write(pe, tag, buffer, length);
            }
        } catch (IOException readerGone) {
            length = 0;
        }
    }

    /** {@code turns} is odd during a read. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // one writer
    private int read() throws IOException {
        turns++;
        try {
            return source.read(buffer, length, buffer.length - length);
        } finally {
            turns++;
        }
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

    /** Waits for an ended PE's output, however slow our reader is, but not for a child of it that keeps the pipe. */
    void finish() throws InterruptedException {
        long seen;
        do {
            seen = turns;
            thread.join(PATIENCE_MILLIS);
        } while (thread.isAlive() && (turns != seen || seen % 2 == 0));
    }
}
