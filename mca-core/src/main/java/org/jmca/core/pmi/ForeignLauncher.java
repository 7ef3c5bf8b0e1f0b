package org.jmca.core.pmi;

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
