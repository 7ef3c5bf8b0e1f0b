package org.jmca.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code mca exec}. */
@Command(
        name = "exec",
        description = "Become one PE of the job that srun, mpirun or mpiexec starts.",
        customSynopsis = "mca exec [OPTIONS] PROGRAM [ARGS]",
        sortOptions = false)
final class ExecCommand implements Runnable {
    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Mixin
    ProfileOption profile = new ProfileOption();

    @Mixin
    CommonOptions common = new CommonOptions();

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        throw program.program(spec.commandLine().getParseResult().originalArgs())
                .exec(profile.addTo(common.settings()));
    }
}
