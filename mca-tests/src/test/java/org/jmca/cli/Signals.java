package org.jmca.cli;

import java.io.IOException;

/** Sends the signals that {@link ProcessHandle} cannot. */
final class Signals {
    private Signals() {}

    static void send(String name, long pid) throws IOException, InterruptedException {
        int status = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                .start()
                .waitFor();
        if (status != 0) {
            throw new IOException("cannot send SIG" + name + " to " + pid);
        }
    }
}
