package org.jmca.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code mca exec}. */
@Command(
        name = "exec",
        description = {
            "Become one PE of a job on a cluster, with or without a launcher.",
            "Under srun, mpirun or mpiexec, it joins their job. Without one, give every PE the parameters pmi_tcp_address (PE 0's host:port), pmi_tcp_size and"
                    + " pmi_tcp_secret_file, and its own pmi_tcp_pe. The variables WORLD_SIZE, and JOB_COMPLETION_INDEX or RANK, can stand for the two numbers."
                    + " With neither a launcher nor an address, the job has one PE."
        },
        customSynopsis = "mca exec [OPTIONS] PROGRAM [ARGS]",
        sortOptions = false)
final class ExecCommand implements Runnable {
    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Mixin
    ProfileOption profile = new ProfileOption();

    @Mixin
    CommonOptions common = new CommonOptions();

    @Override
    public void run() {
        throw program.find().exec(profile.addTo(common.settings()));
    }
}
