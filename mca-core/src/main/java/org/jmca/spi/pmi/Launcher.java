package org.jmca.spi.pmi;

import java.util.List;
import org.jmca.component.Framework;

/**
 * The link to whatever started the job. Any thread may call it, an interrupted one too. The component's {@code fini}
 * tells the launcher that this PE ended in good order. A broken link throws {@link org.jmca.component.SetupException}.
 */
public interface Launcher {
    /** The pmi framework. */
    Framework<Launcher> FRAMEWORK = new Framework<>("pmi", Launcher.class, Framework.Choice.ONE, false);

    /** The longest value that core puts. */
    int MAX_VALUE = 1000;

    /** This PE's number. */
    int myPe();

    /** The number of PEs in the job. */
    int nPes();

    /** Whether all PEs are sure to be on this machine. */
    default boolean singleMachine() {
        return false;
    }

    /**
     * Publishes a value, which others can get after the next {@link #fence}. A key has at most 40 characters and is put
     * once in the whole job. Keys and values are not empty, and hold only letters, digits, {@code -} and {@code _}.
     */
    void put(String key, String value);

    /** Does {@link #put} for a value that only PE 0 will get, which a launcher then need not bring to the others. */
    default void putForFirstPe(String key, String value) {
        put(key, value);
    }

    /** Waits until every PE has called it. Core calls it during start-up only. */
    void fence();

    /** Returns what PE {@code pe} put before an earlier fence. */
    String get(int pe, String key);

    /** Shows a warning or an error to the user. A launcher may show once what several PEs report. */
    default void report(String text) {
        System.err.println(text);
    }

    /** Whether the user sees all PEs' reports in one place. If not, each PE says why the job has failed. */
    default boolean collectsReports() {
        return true;
    }

    /**
     * Says that this PE is giving up before it could tell its peers itself. {@code how} follows "PE 3 failed: ".
     * The process may live on.
     */
    default void startFailed(String how) {}

    /**
     * Hands over the exception that is about to end {@code Shmem.run}, for a launcher in the same JVM. Its text goes to
     * {@link #report} as well.
     */
    default void programThrew(Throwable thrown) {}

    /** Asks the launcher to end the whole job with a status other than 0. It may or may not return. */
    void abort(int status);

    /**
     * Says that some PE has called {@code exit}. Core tells the other PEs itself and each ends with this status, so a
     * launcher whose {@link #abort} would lose the status need do nothing.
     */
    default void exiting(int status) {
        if (status != 0) {
            abort(status);
        }
    }

    /** Gives the launcher a way to reach the running PE. */
    default void attach(Listener listener) {}

    /** What a launcher can tell and ask a PE, from any thread. */
    interface Listener {
        /** Reports that a PE has ended without closing. {@code how} follows "PE 3 failed: ". */
        void peerFailed(int pe, String how);

        /** Says, one line for each application thread, what it is waiting for and where. */
        String describeThreads();

        /** Says how far this PE has come in each of its teams' collectives. */
        default List<Attendance> attendance() {
            return List.of();
        }
    }
}
