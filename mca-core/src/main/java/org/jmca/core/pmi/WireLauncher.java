package org.jmca.core.pmi;

import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/** A client of the PMI-1 wire protocol. */
class WireLauncher implements Launcher {
    /** Slurm reads a request of at most 1,024 bytes, names included, so a longer value goes in pieces. */
    private static final int PIECE = 600;

    /** Ends a piece that has a successor, and extends the key for that. Core's keys and values never hold it. */
    private static final String MORE = ".";

    private final WireConnection link;
    private final int myPe;
    private final int nPes;
    private final String space;
    private volatile boolean aborted;

    WireLauncher(WireConnection link, int myPe, int nPes) {
        this.link = link;
        this.myPe = myPe;
        this.nPes = nPes;
        link.ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
        this.space = link.ask("cmd=get_my_kvsname", "my_kvsname").get("kvsname");
    }

    @Override
    public final int myPe() {
        return myPe;
    }

    @Override
    public final int nPes() {
        return nPes;
    }

    @Override
    public final void put(String key, String value) {
        boolean last = value.length() <= PIECE;
        String piece = last ? value : value.substring(0, PIECE) + MORE;
        link.ask("cmd=put kvsname=" + space + " key=" + key + " value=" + piece, "put_result");
        if (!last) {
            put(key + MORE, value.substring(PIECE));
        }
    }

    @Override
    public final void fence() {
        link.ask("cmd=barrier_in", "barrier_out");
    }

    @Override
    public final String get(int pe, String key) {
        String piece = link.ask("cmd=get kvsname=" + space + " key=" + key, "get_result")
                .get("value");
        return piece.endsWith(MORE) ? piece.substring(0, piece.length() - 1) + get(pe, key + MORE) : piece;
    }

    @Override
    public void abort(int status) {
        aborted = true;
        try {
            // MPICH's mpiexec drops the output that it has not read by the abort. Any request makes it read first.
            link.sendAfterRoundTrip("cmd=get_my_kvsname", "cmd=abort exitcode=" + status);
        } catch (SetupException launcherGone) {
            // Then it is ending the job already.
        }
    }

    /** Slurm answers an abort by killing every task, and then reports that signal in place of the status. */
    @Override
    public void exiting(int status) {}

    /** Tells the launcher that this PE ended in good order. The socket stays open, so that its number is not reused. */
    void finish() {
        try {
            if (!aborted) {
                link.ask("cmd=finalize", "finalize_ack");
            }
        } catch (SetupException launcherGone) {
            // Nobody is left to tell.
        }
    }
}
