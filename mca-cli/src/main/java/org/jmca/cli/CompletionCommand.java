package org.jmca.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code mca completion}. */
@Command(name = "completion", description = "Print the completion script for bash and zsh.")
final class CompletionCommand implements Runnable {
    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public void run() {
        IO.print(AutoComplete.bash("mca", spec.root().commandLine()));
    }
}
