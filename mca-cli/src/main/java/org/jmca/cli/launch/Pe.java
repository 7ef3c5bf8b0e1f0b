package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one PE. Only the job's loop changes it. */
final class Pe {
    private static final int SIGNAL_BASE = 128;
    private static final List<String> SIGNALS = List.of(
            "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM",
            "TERM");

    final int number;
    final Process process;

    volatile boolean joined;
    boolean finalized;
    boolean exited;
    int abortStatus;

    /** The link on which it waits for the end of a fence. */
    @Nullable
    PeConnection fence;

    @Nullable
    PeConnection watch;

    /** Its answer to the question what its threads are doing. */
    @Nullable
    String threads;

    Pe(int number, Process process) {
        this.number = number;
        this.process = process;
    }

    boolean running() {
        return !exited;
    }

    /** Whether it joined the job and has not left it in good order. */
    boolean open() {
        return joined && !finalized;
    }

    /** The job's status if this PE is the first to fail. */
    int failureStatus() {
        return abortStatus != 0 ? abortStatus : exited && process.exitValue() != 0 ? process.exitValue() : 1;
    }

    /** The name of the signal that its exit status stands for, or nothing. */
    String signal() {
        int signal = exited ? process.exitValue() - SIGNAL_BASE : 0;
        return signal >= 1 && signal <= SIGNALS.size() ? "SIG" + SIGNALS.get(signal - 1) : "";
    }

    /** What follows "PE 3 failed: ". */
    String how() {
        if (abortStatus != 0) {
            return "it ended the job with status " + abortStatus;
        }
        if (!exited) {
            return open() ? "its JVM ended without closing Shmem" : "it left the job during start-up";
        }
        int status = process.exitValue();
        if (!signal().isEmpty()) {
            return "it was killed by " + signal() + " (status " + status + ")";
        }
        String when = open() ? " without closing Shmem" : !joined && status == 0 ? " without joining the job" : "";
        return "it exited with status " + status + when;
    }

    /** The process and those below it. Signal these: {@link Process#destroy} would also drop its last output. */
    List<ProcessHandle> family() {
        List<ProcessHandle> family = new ArrayList<>(process.descendants().toList());
        family.addFirst(process.toHandle());
        return family;
    }
}
