package org.jmca.cli.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What the kernel says of a process in {@code /proc/PID/status}. One that has gone has no fields. */
public final class ProcessStatus {
    private final List<String> lines;

    private ProcessStatus(List<String> lines) {
        this.lines = lines;
    }

    public static ProcessStatus of(long pid) {
        return read(Long.toString(pid));
    }

    public static ProcessStatus own() {
        return read("self");
    }

    private static ProcessStatus read(String process) {
        try {
            return new ProcessStatus(Files.readAllLines(Path.of("/proc", process, "status"), ISO_8859_1));
        } catch (IOException gone) {
            return new ProcessStatus(List.of());
        }
    }

    public ProcessStatus parent() {
        return read(field("PPid"));
    }

    /** Whether it has ended and waits to be reaped, which in a container without an init process never happens. */
    public boolean isZombie() {
        return field("State").startsWith("Z");
    }

    /** How many processors it may run on. */
    public int allowedCores() {
        return mask("Cpus_allowed").bitCount();
    }

    /** Whether it has a handler for the signal. */
    boolean handles(int signal) {
        return mask("SigCgt").testBit(signal - 1);
    }

    private BigInteger mask(String name) {
        return new BigInteger("0" + field(name).replace(",", ""), 16);
    }

    private String field(String name) {
        for (String line : lines) {
            if (line.startsWith(name + ":")) {
                return line.substring(name.length() + 1).strip();
            }
        }
        return "";
    }
}
