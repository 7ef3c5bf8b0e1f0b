package org.jmca.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges several writers' output into one stream on which no two share a line.
 *
 * <p>A fragment such as a prompt or a progress bar is shown after a moment, and its line is then open. Other writers
 * wait for that line to end, but only for a while. Then it is broken off, and shown again from its start when it goes
 * on, so that it still appears whole.
 */
final class LineMerger {
    /** Most fragments are the first half of a line whose second half follows at once. */
    static final Duration FRAGMENT_DELAY = Duration.ofMillis(100);

    /** How long others wait for an open line. */
    static final Duration PATIENCE = Duration.ofSeconds(2);

    private final OutputStream stream;
    private final boolean terminal;
    private final List<LineBuffer> writers = new ArrayList<>();
    private @Nullable LineBuffer open;

    /** Only on a terminal, where somebody may be waiting for a prompt, does one fragment break off another. */
    LineMerger(OutputStream stream, boolean terminal) {
        this.stream = stream;
        this.terminal = terminal;
    }

    LineBuffer addWriter(byte[] tag) {
        LineBuffer writer = new LineBuffer(tag);
        writers.add(writer);
        return writer;
    }

    /** Whether anything is held back, which only time may release. */
    boolean isHolding() {
        for (LineBuffer writer : writers) {
            if (writer.length > writer.shown) {
                return true;
            }
        }
        return false;
    }

    /** Writes all that is due at this {@link System#nanoTime}. */
    void pass(long now) throws IOException {
        if (open != null && open.length > open.shown) {
            show(open, open.linesEnd > 0 ? open.linesEnd : open.length);
        }
        for (LineBuffer writer : writers) {
            if (writer.linesEnd > 0 && mayShow(writer, now - writer.linesSince >= PATIENCE.toNanos())) {
                show(writer, writer.linesEnd);
            }
        }
        for (LineBuffer writer : writers) {
            if (writer.linesEnd == 0 && writer.hasNewFragment() && fragmentIsDue(writer, now - writer.fragmentSince)) {
                show(writer, writer.length);
            }
        }
        stream.flush();
    }

    private boolean fragmentIsDue(LineBuffer writer, long age) {
        return (writer.ended || writer.isFull() || age >= FRAGMENT_DELAY.toNanos())
                && mayShow(writer, (terminal || writer.ended) && age >= PATIENCE.toNanos());
    }

    private boolean mayShow(LineBuffer writer, boolean outOfPatience) {
        return writer.isFull() || (!writer.withheld && (open == null || open.ended || outOfPatience));
    }

    @SuppressWarnings("ReferenceEquality")
    private void show(LineBuffer writer, int end) throws IOException {
        boolean continuing = open == writer;
        if (open != null && !continuing) {
            stream.write('\n');
        }
        for (int start = continuing ? writer.shown : 0, next; start < end; start = next) {
            next = writer.tag.length == 0 ? end : endOfLine(writer.bytes, start, end);
            if (!continuing) {
                stream.write(writer.tag);
            }
            stream.write(writer.bytes, start, next - start);
            continuing = false;
        }
        open = writer.bytes[end - 1] == '\n' ? null : writer;
        writer.markShown(end);
    }

    private static int endOfLine(byte[] bytes, int start, int limit) {
        int end = start + 1;
        while (end < limit && bytes[end - 1] != '\n') {
            end++;
        }
        return end;
    }
}
