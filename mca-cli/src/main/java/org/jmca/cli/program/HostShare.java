package org.jmca.cli.program;

import java.util.Map;
import org.jmca.cli.os.OwnProcess;
import org.jmca.cli.os.ProcessStatus;
import org.jmca.core.pmi.ForeignLauncher;

/**
 * A PE's part of the machine.
 *
 * @param localPes how many PEs share this host's or this cgroup's memory
 * @param cores how many cores each has to itself, or 0 if PEs outnumber them
 */
public record HostShare(int localPes, int cores) {
    /** What all Java heaps may take together. The rest is for symmetric arrays and the JVMs' own needs. */
    private static final double ALL_HEAPS_PERCENT = 50;

    /** What a JVM takes when left to itself. */
    private static final double ONE_HEAP_PERCENT = 25;

    /** For each of the PEs that this process starts. */
    public static HostShare ofLocalJob(int nPes) {
        return new HostShare(nPes, Runtime.getRuntime().availableProcessors() / nPes);
    }

    /** For this process, as one of a launcher's tasks. */
    public static HostShare ofThisTask() {
        Map<String, String> environment = OwnProcess.environment();
        int tasks = ForeignLauncher.localTasks(environment);
        int own = Runtime.getRuntime().availableProcessors();
        if (tasks == 1) {
            return new HostShare(1, own);
        }
        // A launcher that has bound this task to some of its own cores has dealt those out among its tasks.
        ProcessStatus self = ProcessStatus.own();
        int launchers = self.parent().allowedCores();
        int dealtOut = launchers > self.allowedCores() ? launchers : own;
        return new HostShare(tasks, Math.min(own, dealtOut / tasks));
    }

    /** The percentage of memory for this PE's Java heap. */
    double heapPercent() {
        return Math.min(ONE_HEAP_PERCENT, ALL_HEAPS_PERCENT / localPes);
    }
}
