package org.jmca.core.lifecycle;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/** Tells the user why {@code Shmem.run} ends a job, once for the whole job where it can. */
public record FailureReporter(Launcher launcher, Errors errors) {
    private static final String ERROR = "mca: error: ";
    private static final int DEEPEST_CAUSE = 16;

    /** Our own exceptions are shown by their message, and a program's by their stack trace. */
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

    /** Shows a callback's exception, which then goes on to the program, and fails the job. */
    void callbackThrew(String callback, Throwable thrown, JobState job) {
        launcher.report(explain(thrown, errors));
        launcher.report(ERROR + "PE " + job.myPe() + " failed: " + callback + " threw "
                + thrown.getClass().getName());
        job.end(Ending.failure(job.myPe(), callback + " threw " + thrown, true));
    }

    /** Shows an exception, unless it only echoes a failure that has been shown, and fails the job. */
    void programThrew(Throwable thrown, JobState job) {
        Ending ending = job.ending();
        List<Throwable> causes = causesOf(thrown);
        String place = placeOf(causes, job.myPe());
        if (ending != null && causes.stream().anyMatch(errors::isOurs)) {
            reportEcho(thrown, ending, place, job.myPe());
            return;
        }
        String text = explain(thrown, errors);
        if (text.startsWith(ERROR)) {
            reportAndAbort(text + place);
        } else if (job.nPes() == 1) {
            reportAndAbort(text);
        } else {
            // Apart from the trace, so that a launcher can show a trace that all PEs share once.
            launcher.report(text);
            reportAndAbort(
                    ERROR + "PE " + job.myPe() + " threw " + thrown.getClass().getName());
        }
        job.end(Ending.failure(job.myPe(), "it threw " + thrown, true));
    }

    private void reportEcho(Throwable thrown, Ending ending, String place, int myPe) {
        if (ending.reported() && launcher.collectsReports()) {
            // Another PE was quicker to report the same mistake, such as a mismatch. This PE's line is still news.
            if (ending.text().equals("it threw " + thrown)) {
                launcher.report(explain(thrown, errors) + place);
            }
        } else if (ending.pe() == myPe) {
            reportAndAbort(ERROR + ending.message() + place);
        } else {
            launcher.report(ERROR + ending.message() + place);
        }
    }

    /** The application's lines in the first exception that has any. */
    private static String placeOf(List<Throwable> causes, int myPe) {
        return causes.stream()
                .map(cause -> CallSite.of(cause.getStackTrace()).describe(myPe))
                .filter(place -> !place.isEmpty())
                .findFirst()
                .orElse("");
    }

    private static List<Throwable> causesOf(Throwable thrown) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable cause = thrown; cause != null && causes.size() < DEEPEST_CAUSE; cause = cause.getCause()) {
            causes.add(cause);
        }
        return causes;
    }
}
