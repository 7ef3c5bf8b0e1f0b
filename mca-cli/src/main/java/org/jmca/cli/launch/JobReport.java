package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Says what each PE is doing, after a timeout or SIGQUIT, and once for all that are alike. */
final class JobReport {
    private JobReport() {}

    /** Whether the PE has been asked for its threads, and could still answer. */
    static boolean awaited(PeProcess pe) {
        return pe.running() && pe.open() && pe.asked && pe.fence == null;
    }

    static String of(List<PeProcess> pes) {
        Map<String, List<Integer>> groups = new LinkedHashMap<>();
        for (PeProcess pe : pes) {
            groups.computeIfAbsent(state(pe), _ -> new ArrayList<>()).add(pe.number);
        }
        StringBuilder text = new StringBuilder();
        groups.forEach((state, alike) -> text.append(PeNames.of(alike))
                .append(":\n")
                .append(state.strip().indent(4)));
        return text.toString();
    }

    private static String state(PeProcess pe) {
        if (pe.exited) {
            return "exited with status " + pe.process.exitStatus();
        }
        if (pe.finalized) {
            return "closed Shmem, but the process still runs";
        }
        if (!pe.joined) {
            return "running, but not yet in Shmem.init or Shmem.run";
        }
        if (pe.fence != null) {
            return "waiting in start-up for the other PEs";
        }
        return pe.threads == null
                ? "no answer: the process is stopped, at a breakpoint or in a long pause"
                : pe.threads;
    }
}
