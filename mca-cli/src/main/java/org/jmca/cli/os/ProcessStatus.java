package org.jmca.cli.os;

import java.math.BigInteger;
import java.nio.file.Path;
import org.jmca.spi.job.KernelFile;

/** What the kernel says of a process in {@code /proc/PID/status}. One that has gone has no fields. */
public record ProcessStatus(KernelFile file) {

    public static ProcessStatus of(long pid) {
        return read(Long.toString(pid));
    }

    public static ProcessStatus own() {
        return read("self");
    }

    private static ProcessStatus read(String process) {
        return new ProcessStatus(KernelFile.readOrEmpty(Path.of("/proc", process, "status")));
    }

    public ProcessStatus parent() {
        return read(file.field("PPid:"));
    }

    /** Whether it has ended and waits to be reaped, which in a container without an init process never happens. */
    public boolean isZombie() {
        return file.field("State:").startsWith("Z");
    }

    /** How many processors it may run on. */
    public int allowedCores() {
        return mask("Cpus_allowed:").bitCount();
    }

    /** Whether it has a handler for the signal. */
    boolean handles(int signal) {
        return mask("SigCgt:").testBit(signal - 1);
    }

    private BigInteger mask(String label) {
        return new BigInteger("0" + file.field(label).replace(",", ""), 16);
    }
}
