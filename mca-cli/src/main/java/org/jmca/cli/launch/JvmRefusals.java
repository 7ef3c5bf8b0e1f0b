package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Lets only one PE's JVM say that it cannot start, since all have the same options. */
final class JvmRefusals {
    /** How long a PE's first words are held back, while it has neither joined nor ended. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final Duration GLANCE = Duration.ofMillis(10);

    private final AtomicBoolean shown = new AtomicBoolean();

    /** The PE's standard error, which is empty if it is a refusal and not the first. */
    InputStream errorsOf(Pe pe) {
        return new FilterInputStream(pe.process.getErrorStream()) {
            private boolean judged;

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = in.read(buffer, offset, length);
                if (judged || count <= 0) {
                    return count;
                }
                judged = true;
                if (!endsUnjoined(pe)) {
                    return count;
                }
                count += in.readNBytes(buffer, offset + count, Math.min(length - count, in.available()));
                return isRefusal(new String(buffer, offset, count, ISO_8859_1)) && shown.getAndSet(true) ? -1 : count;
            }
        };
    }

    private static boolean endsUnjoined(Pe pe) throws InterruptedIOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (!pe.joined && deadline - System.nanoTime() > 0) {
                if (pe.process.waitFor(GLANCE)) {
                    return !pe.joined;
                }
            }
            return false;
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    private static boolean isRefusal(String text) {
        return text.contains("Could not create the Java Virtual Machine")
                || text.contains("Error occurred during initialization of");
    }
}
