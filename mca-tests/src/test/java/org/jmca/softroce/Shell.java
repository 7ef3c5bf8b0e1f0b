package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Commands that a PE in the guest runs. They print where it does. */
final class Shell {
    private Shell() {}

    static Process start(String command) {
        try {
            return new ProcessBuilder("sh", "-c", command).inheritIO().start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void run(String command) {
        require(start(command).onExit().join().exitValue() == 0, "'" + command + "' works");
    }
}
