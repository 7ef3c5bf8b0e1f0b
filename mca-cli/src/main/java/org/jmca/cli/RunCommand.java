package org.jmca.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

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

    @Override
    public Integer call() {
        return job.run(program.find(), profile.addTo(common.settings()));
    }
}
