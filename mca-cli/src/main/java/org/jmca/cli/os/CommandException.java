package org.jmca.cli.os;

/** Ends a command with one message and no stack trace. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    private CommandException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** The command line is wrong: status 2. */
    public static CommandException usage(String message) {
        return new CommandException(2, message);
    }

    /** The command line is right, but the work cannot be done: status 1. */
    public static CommandException failure(String message) {
        return new CommandException(1, message);
    }

    public int status() {
        return status;
    }
}
