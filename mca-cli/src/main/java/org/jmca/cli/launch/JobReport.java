package org.jmca.cli.launch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jmca.spi.pmi.Attendance;

/** Says what each PE is doing, after a timeout or SIGQUIT, and once for all that are alike. */
final class JobReport {
    private JobReport() {}

    /** Whether the PE has been asked for its threads, and could still answer. */
    static boolean awaited(PeProcess pe) {
        return pe.running() && pe.open() && pe.asked && pe.fence == null;
    }

    static String of(List<PeProcess> pes) {
        Map<String, List<Integer>> groups =
                PeNames.group(pes.stream().map(JobReport::state).toList());
        StringBuilder text = new StringBuilder();
        groups.forEach((state, alike) -> text.append(PeNames.of(alike))
                .append(":\n")
                .append(state.strip().indent(4)));
        Attendance.absences(attendance(pes), PeNames::of)
                .forEach(line -> text.append(line).append('\n'));
        return text.toString();
    }

    /** A PE that is outside the job has arrived nowhere. One that is inside it and has not answered is left out. */
    private static Map<Integer, List<Attendance>> attendance(List<PeProcess> pes) {
        Map<Integer, List<Attendance>> answers = new LinkedHashMap<>();
        for (PeProcess pe : pes) {
            if (pe.exited || !pe.open() || pe.fence != null) {
                answers.put(pe.number, List.of());
            } else if (pe.threads != null) {
                answers.put(pe.number, pe.teams);
            }
        }
        return answers;
    }

    private static String state(PeProcess pe) {
        if (pe.exited) {
            return "exited with status " + pe.process.exitStatus();
        }
        if (pe.finalized) {
            return "closed Shmem, but the process still runs";
        }
        if (!pe.joined) {
            return pe.debugged
                    ? "not yet in Shmem.init or Shmem.run: it may be waiting for its debugger"
                    : "running, but not yet in Shmem.init or Shmem.run";
        }
        if (pe.fence != null) {
            return "waiting in start-up for the other PEs";
        }
        return pe.threads == null
                ? "no answer: the process is stopped, at a breakpoint or in a long pause"
                : pe.threads;
    }
}
