package org.jmca.core.pmi;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The launchers that say in the environment how many tasks they started, the innermost first. */
public enum ForeignLauncher {
    MCA_RUN("mca run", WireMessage.SIZE_VARIABLE, "Do not exclude pmi/wire."),
    MPIRUN("mpirun", "OMPI_COMM_WORLD_SIZE", "It needs pmi/pmix: keep mca-pmi-pmix on the class path, and selected."),
    PMI(
            "a PMI launcher",
            "PMI_SIZE",
            "It needs pmi/wire and the open socket PMI_FD: start java or \"mca exec\" directly, or with exec from a"
                    + " script."),
    HYDRA("mpiexec", "MPI_LOCALNRANKS", "Leave out its flag -pmi-port."),
    // A batch script has SLURM_NTASKS too, but only the tasks of srun have this one.
    SRUN("srun", "SLURM_STEP_NUM_TASKS", "Add --mpi=pmi2 to srun.");

    private static final List<String> LOCAL_COUNTS =
            List.of(WireMessage.SIZE_VARIABLE, "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS");

    private static final List<String> TASK_NUMBERS = List.of(
            WireMessage.PE_VARIABLE,
            "PMIX_RANK",
            "PMI_RANK",
            "SLURM_PROCID",
            "MCA_pmi_tcp_pe",
            "MCA_PMI_TCP_PE",
            "JOB_COMPLETION_INDEX",
            "RANK");

    private final String title;
    private final String variable;
    private final String remedy;

    ForeignLauncher(String title, String variable, String remedy) {
        this.title = title;
        this.variable = variable;
        this.remedy = remedy;
    }

    /** The launcher that started this process as one of several tasks, if any did. */
    public static Optional<ForeignLauncher> withSeveralTasks(Map<String, String> environment) {
        for (ForeignLauncher launcher : values()) {
            if (environment.containsKey(launcher.variable)) {
                return launcher.tasks(environment) > 1 ? Optional.of(launcher) : Optional.empty();
            }
        }
        return Optional.empty();
    }

    /** The number that the innermost launcher has given this task: 0 if there is none, or it does not say. */
    public static int taskNumber(Map<String, String> environment) {
        return TASK_NUMBERS.stream()
                .map(variable -> environment.getOrDefault(variable, ""))
                .filter(number -> number.matches("\\d{1,9}"))
                .mapToInt(Integer::parseInt)
                .findFirst()
                .orElse(0);
    }

    /** How many tasks the innermost launcher has started on this host: 1 if there is none, or it does not say. */
    public static int localTasks(Map<String, String> environment) {
        try {
            for (String variable : LOCAL_COUNTS) {
                if (environment.containsKey(variable)) {
                    return Math.max(1, Integer.parseInt(environment.get(variable)));
                }
            }
            return environment.containsKey(SRUN.variable) ? Math.max(1, slurmTasksOnThisNode(environment)) : 1;
        } catch (NumberFormatException e) {
            return 1;
        }
    }

    /** Slurm lists all nodes' counts, and writes "4(x2),3" for 4, 4 and 3. */
    private static int slurmTasksOnThisNode(Map<String, String> environment) {
        int node = Integer.parseInt(environment.getOrDefault("SLURM_NODEID", "0"));
        for (String run :
                environment.getOrDefault("SLURM_STEP_TASKS_PER_NODE", "1").split(",", -1)) {
            String[] countAndNodes = run.replace(")", "").split("\\(x", -1);
            node -= countAndNodes.length == 1 ? 1 : Integer.parseInt(countAndNodes[1]);
            if (node < 0) {
                return Integer.parseInt(countAndNodes[0]);
            }
        }
        return 1;
    }

    /** For instance "srun started this process as one of 4 tasks". */
    public String describe(Map<String, String> environment) {
        return title + " started this process as one of " + tasks(environment) + " tasks";
    }

    String remedy() {
        return remedy;
    }

    private int tasks(Map<String, String> environment) {
        try {
            return Integer.parseInt(environment.getOrDefault(variable, ""));
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
