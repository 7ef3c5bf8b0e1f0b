package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Remembers a job's first failure, and tells the user each thing once. */
final class FailureLog {
    private final Consumer<String> errors;
    private final Set<String> shown = new HashSet<>();
    private @Nullable PeProcess first;
    private String how = "";
    private boolean peersSuffered;
    private volatile boolean silent;

    FailureLog(Consumer<String> errors) {
        this.errors = errors;
    }

    static String failurePrefix(PeProcess pe) {
        return "PE " + pe.number + " failed: ";
    }

    @Nullable
    PeProcess firstFailure() {
        return first;
    }

    void failed(PeProcess pe) {
        if (first == null && !silent) {
            first = pe;
        }
    }

    void aborted(PeProcess pe, int status) {
        if (pe.abortStatus == 0) {
            // The system keeps eight bits of a status, and a failure must not turn into 0.
            pe.abortStatus = (status & 0xff) == 0 ? 1 : status & 0xff;
        }
        failed(pe);
    }

    /** Shows a PE's report, unless it has been shown, if for another PE that threw alike, or echoes the first failure. */
    void report(PeProcess pe, String text) {
        if (first != null && first.number != pe.number && text.contains(failurePrefix(first))) {
            peersSuffered = true;
        } else if (!silent) {
            showWhatIsNew(text);
        }
    }

    /** An error and the application's lines under it count apart, since PEs may meet one error on different lines. */
    private void showWhatIsNew(String report) {
        List<String> news = new ArrayList<>();
        for (String part : report.split("\n(?= {4}PE \\d+ was)", 2)) {
            if (shown.add(part.replaceFirst("^(mca: error: PE \\d+ threw | {4}PE \\d+ was)", ""))) {
                news.add(part);
            }
        }
        if (!news.isEmpty()) {
            errors.accept(String.join("\n", news));
        }
    }

    /** Notes how the first failure looks now, before the launcher's own signals can change that. */
    void settle() {
        how = first == null ? "" : first.how();
    }

    /** The launcher is ending the job itself, so that what PEs do from now on is no news. Any thread may call it. */
    void silence() {
        silent = true;
    }

    /**
     * Says which PE failed and how. A PE that aborted has said so itself or means it, and so does a program whose PEs
     * all chose one status.
     */
    void account(List<PeProcess> pes) {
        PeProcess failed = first;
        if (failed == null || failed.abortStatus != 0) {
            return;
        }
        boolean chosen = !failed.open() && failed.signal().isEmpty() && !peersSuffered;
        for (PeProcess pe : pes) {
            chosen &= pe.process.exitStatus() == failed.failureStatus();
        }
        if (!chosen) {
            errors.accept("mca: " + failurePrefix(failed) + how);
        }
    }
}
