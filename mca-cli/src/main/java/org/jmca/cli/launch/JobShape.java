package org.jmca.cli.launch;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run a job on this machine.
 *
 * @param fakeHosts how many hosts to pretend, or 0 to pretend none
 * @param grace how long PEs have between SIGTERM and SIGKILL
 * @param debugged the PEs that wait for a debugger
 */
public record JobShape(
        int nPes,
        int fakeHosts,
        @Nullable Duration timeout,
        Duration grace,
        boolean tagOutput,
        List<DebugTarget> debugged) {
    /** The most PEs on one machine: each is a JVM of some tens of MiB. */
    public static final int MAX_PES = 256;

    /** The pretended host of a PE. Blocks differ in size by one at most, the larger ones first. */
    int hostOf(int pe) {
        int small = nPes / fakeHosts;
        int inLarge = (nPes % fakeHosts) * (small + 1);
        return pe < inLarge ? pe / (small + 1) : nPes % fakeHosts + (pe - inLarge) / small;
    }
}
