package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.List;
import org.jmca.cli.os.ChildProcess;
import org.jmca.cli.os.Signals;
import org.jmca.spi.pmi.Attendance;
import org.jspecify.annotations.Nullable;

/** What the launcher knows of one PE. Only the job's loop changes it. */
final class PeProcess {
    final int number;
    final ChildProcess process;

    /** Whether its JVM waits for a debugger before the program starts. */
    boolean debugged;

    volatile boolean joined;
    boolean finalized;
    boolean exited;
    int abortStatus;

    /** The link on which it waits for the end of a fence. */
    @Nullable
    PeConnection fence;

    @Nullable
    PeConnection watch;

    /** Whether it has been asked what its threads are doing, and has not answered yet. */
    boolean asked;

    /** Its answer to the question what its threads are doing. */
    @Nullable
    String threads;

    /** What came with that answer, or is on its way ahead of it. */
    final List<Attendance> teams = new ArrayList<>();

    PeProcess(int number, ChildProcess process) {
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
        return abortStatus != 0 ? abortStatus : exited && process.exitStatus() != 0 ? process.exitStatus() : 1;
    }

    /** The name of the signal that its exit status stands for, or nothing. */
    String signal() {
        return exited ? Signals.name(process.exitStatus() - ChildProcess.SIGNAL_BASE) : "";
    }

    /** What follows "PE 3 failed: ". */
    String how() {
        if (abortStatus != 0) {
            return "it ended the job with status " + abortStatus;
        }
        if (!exited) {
            return open() ? "its JVM ended without closing Shmem" : "it left the job during start-up";
        }
        int status = process.exitStatus();
        if (!signal().isEmpty()) {
            return "it was killed by " + signal() + " (status " + status + ")";
        }
        String when = open() ? " without closing Shmem" : !joined && status == 0 ? " without joining the job" : "";
        return "it exited with status " + status + when;
    }
}
