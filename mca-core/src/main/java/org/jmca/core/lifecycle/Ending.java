package org.jmca.core.lifecycle;

/**
 * Why a job ends early.
 *
 * @param pe the PE that failed or called {@code exit}
 * @param status what {@code exit} was given
 * @param text how the PE failed, or the whole message of a deadlock
 * @param reported whether the user has been told, so that no other PE need say it again
 */
public record Ending(Kind kind, int pe, int status, String text, boolean reported) {
    /** The ways to end early. */
    public enum Kind {
        FAILURE,
        DEADLOCK,
        EXIT
    }

    public static Ending failure(int pe, String how, boolean reported) {
        return new Ending(Kind.FAILURE, pe, 1, how, reported);
    }

    public static Ending deadlock(int pe, String message) {
        return new Ending(Kind.DEADLOCK, pe, 1, message, false);
    }

    public static Ending exit(int pe, int status) {
        return new Ending(Kind.EXIT, pe, status, "", true);
    }

    /** What the exceptions of the job's waits say. */
    public String message() {
        return switch (kind) {
            case FAILURE -> "PE " + pe + " failed: " + text;
            case DEADLOCK -> text;
            case EXIT -> "PE " + pe + " ended the job with exit(" + status + ")";
        };
    }
}
