package org.jmca.cli;

import java.util.List;
import java.util.concurrent.Callable;
import org.jmca.cli.program.Program;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code mca stack}. */
@Command(
        name = "stack",
        description = "Start a job (of 2 PEs by default), or join one as exec does, and show what it is composed of.",
        sortOptions = false)
final class StackCommand implements Callable<Integer> {
    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    CommonOptions common = new CommonOptions();

    @Override
    public Integer call() {
        return job.runOrJoin(Program.builtIn(StackProgram.class, List.of()), common.settings());
    }
}
