package org.jmca.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code mca run}. */
@Command(
        name = "run",
        description = "Run a program as N PEs on this machine.",
        customSynopsis = "mca run -n N [OPTIONS] PROGRAM [ARGS]",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Mixin
    ProfileOption profile = new ProfileOption();

    @Mixin
    CommonOptions common = new CommonOptions();

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        return job.run(
                program.program(spec.commandLine().getParseResult().originalArgs()), profile.addTo(common.settings()));
    }
}
