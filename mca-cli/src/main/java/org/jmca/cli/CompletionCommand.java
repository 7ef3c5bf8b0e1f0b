package org.jmca.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code mca completion}. */
@Command(name = "completion", description = "Print the completion script for bash and zsh.")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        IO.print(AutoComplete.bash("mca", Main.commandLine()));
    }
}
