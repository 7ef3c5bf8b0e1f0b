package org.jmca.core.pmi;

import org.jmca.component.SetupException;

/** The link to {@code mca run}: PMI-1, and the commands that {@link WireMessage} lists. */
final class LocalLauncher extends WireLauncher {
    private final String socket;
    private final LauncherMonitor watch;

    private LocalLauncher(String socket, WireConnection link, int myPe, int nPes) {
        super(link, myPe, nPes);
        this.socket = socket;
        this.watch = LauncherMonitor.start(socket, myPe);
    }

    static LocalLauncher join(String socket, int myPe, int nPes) {
        WireConnection link = WireConnection.connect(socket);
        try {
            link.ask("cmd=join pe=" + myPe, "join_result");
            return new LocalLauncher(socket, link, myPe, nPes);
        } catch (SetupException e) {
            link.close();
            throw e;
        }
    }

    @Override
    public boolean singleMachine() {
        return true;
    }

    @Override
    public void report(String text) {
        report(socket, Integer.toString(myPe()), text);
    }

    static void report(String socket, String pe, String text) {
        if (!tell(socket, "report", "pe=" + pe + " " + WireMessage.textField(text))) {
            System.err.println(text);
        }
    }

    @Override
    public void abort(int status) {
        tell(socket, "abort", "pe=" + myPe() + " exitcode=" + status);
    }

    @Override
    public void exiting(int status) {
        if (status != 0) {
            abort(status);
        }
    }

    /** Uses a link of its own, since another thread may be waiting in a fence on the main one. */
    private static boolean tell(String socket, String command, String fields) {
        try (WireConnection link = WireConnection.connect(socket)) {
            link.ask("cmd=" + command + " " + fields, command + "_result");
            return true;
        } catch (SetupException launcherGone) {
            return false;
        }
    }

    @Override
    public void attach(Listener listener) {
        watch.attach(listener);
    }

    @Override
    void finish() {
        super.finish();
        watch.stop();
    }
}
