package org.jmca.cli.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;

/**
 * What one writer has written and is not done with: whole lines, then a fragment of a line. The start of the first line
 * may have been shown already, and is kept in case the line must be shown again.
 */
final class LineBuffer {
    /** More than this is not held back for any reason, so that memory stays bounded. */
    static final int CAPACITY = 1 << 20;

    /** The longest start of a line that is shown again. */
    private static final int MAX_REPEAT = 1 << 16;

    final byte[] tag;
    byte[] bytes = new byte[256];
    int length;

    /** Where the last whole line ends. */
    int linesEnd;

    /** How many bytes have been shown. */
    int shown;

    /** The {@link System#nanoTime} at which the oldest whole line was complete. */
    long linesSince;

    /** The {@link System#nanoTime} at which the oldest byte of the fragment that has not been shown arrived. */
    long fragmentSince;

    boolean ended;

    /** Whether nothing may be shown yet. */
    boolean withheld;

    LineBuffer(byte[] tag) {
        this.tag = tag;
    }

    void append(byte[] fresh, long now) {
        if (length + fresh.length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + fresh.length));
        }
        System.arraycopy(fresh, 0, bytes, length, fresh.length);
        int end = fresh.length;
        while (end > 0 && fresh[end - 1] != '\n') {
            end--;
        }
        if (end > 0 || !hasNewFragment()) {
            fragmentSince = now;
        }
        if (end > 0) {
            linesSince = linesEnd == 0 ? now : linesSince;
            linesEnd = length + end;
        }
        length += fresh.length;
    }

    boolean hasNewFragment() {
        return length > Math.max(linesEnd, shown);
    }

    boolean isFull() {
        return length - shown >= CAPACITY;
    }

    /** Records that all before {@code end}, which is the end of the lines or of the fragment, has been shown. */
    void markShown(int end) {
        int done = end > linesEnd && worthRepeating() ? linesEnd : end;
        length -= done;
        System.arraycopy(bytes, done, bytes, 0, length);
        shown = end - done;
        linesEnd = 0;
    }

    /** A progress bar, which has carriage returns, draws itself again. */
    private boolean worthRepeating() {
        for (int i = linesEnd; i < length; i++) {
            if (bytes[i] == '\r') {
                return false;
            }
        }
        return length - linesEnd <= MAX_REPEAT;
    }

    void clear() {
        length = 0;
        linesEnd = 0;
        shown = 0;
    }

    String text() {
        return new String(bytes, 0, length, ISO_8859_1);
    }
}
