package org.jmca.core.pmi;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import org.jmca.spi.job.NativeFunction;

/** The variables by which each kind of launcher tells a process that it is one of a job's tasks. */
enum LauncherVariables {
    MCA_RUN(WireMessage.SOCKET_VARIABLE, WireMessage.PE_VARIABLE, WireMessage.SIZE_VARIABLE),
    PMIX("PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    PMI("PMI_FD", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"),
    SRUN("SLURM_STEP_NUM_TASKS"),
    TCP(
            "MCA_pmi_tcp_address",
            "MCA_pmi_tcp_pe",
            "MCA_pmi_tcp_size",
            "MCA_PMI_TCP_ADDRESS",
            "MCA_PMI_TCP_PE",
            "MCA_PMI_TCP_SIZE");

    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;
    private static final int UCRED_BYTES = 12;

    @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
    final List<String> names;

    LauncherVariables(String... names) {
        this.names = List.of(names);
    }

    boolean presentIn(Map<String, String> environment) {
        for (String name : names) {
            if (environment.containsKey(name)) {
                return true;
            }
        }
        return false;
    }

    /** What tells this job from another of the same kind of launcher, or nothing if this process cannot know. */
    String job(Map<String, String> environment) {
        return switch (this) {
            case MCA_RUN, PMIX -> environment.getOrDefault(names.getFirst(), "");
            case PMI -> server(environment.getOrDefault("PMI_FD", ""));
            case SRUN -> environment.get("SLURM_JOB_ID") + "." + environment.get("SLURM_STEP_ID");
            case TCP -> placeInJob(environment);
        };
    }

    /** A PE may start another PE of its own job, with a different number, so the number counts too. */
    private String placeInJob(Map<String, String> environment) {
        StringBuilder place = new StringBuilder();
        for (String name : names) {
            place.append(environment.get(name)).append(' ');
        }
        return place + environment.get("JOB_COMPLETION_INDEX") + " " + environment.get("RANK");
    }

    /** PMI names no job, so the process at the other end of its socket stands for it. */
    private static String server(String descriptor) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment peer = arena.allocate(UCRED_BYTES, Integer.BYTES);
            long size = arena.allocateFrom(JAVA_INT, UCRED_BYTES).address();
            long result = NativeFunction.ofInt("getsockopt")
                    .call(Integer.parseInt(descriptor), SOL_SOCKET, SO_PEERCRED, peer.address(), size);
            int pid = peer.get(JAVA_INT, 0);
            // In a PE's child the number may have gone to one of the child's own sockets.
            return result < 0 || pid == 0 || pid == ProcessHandle.current().pid() ? "" : Integer.toString(pid);
        } catch (NumberFormatException noDescriptor) {
            return "";
        }
    }
}
