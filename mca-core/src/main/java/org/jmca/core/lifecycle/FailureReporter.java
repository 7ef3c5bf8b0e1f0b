package org.jmca.core.lifecycle;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/** Tells the user why {@code Shmem.run} ends a job, once for the whole job where it can. */
public final class FailureReporter {
    private static final String ERROR = "mca: error: ";
    private static final int DEEPEST_CAUSE = 16;

    private final Launcher launcher;
    private final Errors errors;

    public FailureReporter(Launcher launcher, Errors errors) {
        this.launcher = launcher;
        this.errors = errors;
    }

    /** Our own exceptions say all in their message; a program's come with their stack trace. */
    public static String explain(Throwable thrown, Errors errors) {
        if (thrown instanceof SetupException || errors.isOurs(thrown)) {
            return ERROR + thrown.getMessage();
        }
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.toString().stripTrailing();
    }

    /** Shows the text, and asks the launcher to end the job. */
    public void reportAndAbort(String text) {
        try {
            launcher.report(text);
            launcher.abort(1);
        } catch (SetupException launcherGone) {
            System.err.println(text);
        }
    }

    /** Shows an exception, unless it only echoes a failure that has been shown, and fails the job. */
    void programThrew(Throwable thrown, JobState job) {
        launcher.programThrew(thrown);
        Ending ending = job.ending();
        if (ending != null && isEcho(thrown)) {
            if (!ending.reported()) {
                reportEnding(ending, job.myPe());
            }
            return;
        }
        String text = explain(thrown, errors);
        if (text.startsWith(ERROR) || job.nPes() == 1) {
            reportAndAbort(text);
        } else {
            // Apart from the trace, so that a launcher can show a trace that all PEs share once.
            launcher.report(text);
            reportAndAbort(
                    ERROR + "PE " + job.myPe() + " threw " + thrown.getClass().getName());
        }
        job.end(Ending.failure(job.myPe(), "it threw " + thrown, true));
    }

    private void reportEnding(Ending ending, int myPe) {
        String text = ERROR + ending.message();
        if (ending.pe() == myPe) {
            reportAndAbort(text);
        } else {
            launcher.report(text);
        }
    }

    private boolean isEcho(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (errors.isOurs(cause)) {
                return true;
            }
        }
        return false;
    }
}
