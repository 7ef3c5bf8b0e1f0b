package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/** One of the launcher's output streams, on which no two writers share a line. */
final class Sink {
    private static final int NOBODY = -1;
    private static final int LAUNCHER = -2;

    private final OutputStream stream;
    private int midLine = NOBODY;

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

    /** Writes a message of the launcher's. */
    void println(String text) {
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
