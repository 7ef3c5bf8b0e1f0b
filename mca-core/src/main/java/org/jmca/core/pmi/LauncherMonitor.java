package org.jmca.core.pmi;

import java.util.HashSet;
import java.util.Set;
import org.jmca.component.SetupException;
import org.jmca.core.os.Threads;
import org.jmca.spi.pmi.Attendance;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** The thread that listens to {@code mca run}, and halts this PE when the launcher is gone. */
final class LauncherMonitor implements Runnable {
    private final WireConnection link;
    private final UncaughtExceptions uncaught = new UncaughtExceptions();
    private Launcher.@Nullable Listener listener;
    private @Nullable WireMessage failure;
    private boolean stopped;

    private LauncherMonitor(WireConnection link) {
        this.link = link;
    }

    static LauncherMonitor start(String socket, int pe) {
        WireConnection link = WireConnection.connect(socket);
        link.ask("cmd=watch pe=" + pe, "watch_result");
        LauncherMonitor watch = new LauncherMonitor(link);
        try {
            Threads.start(Threads.daemon("jmca-launcher-watch", () -> Threads.retryWhileHeapIsFull(watch)));
        } catch (SetupException refused) {
            link.close();
            throw refused;
        }
        watch.uncaught.install();
        return watch;
    }

    synchronized void attach(Launcher.Listener newListener) {
        listener = newListener;
        passFailureOn();
    }

    /** Ends the thread: a JVM that exits waits 300 ms for one that is in a system call. */
    synchronized void stop() {
        if (!stopped) {
            stopped = true;
            uncaught.uninstall();
            link.shutDown();
        }
    }

    @Override
    public void run() {
        try {
            // A full heap may have cut the last attempt short.
            passFailureOn();
            while (true) {
                handle(new WireMessage(link.readLine()));
            }
        } catch (SetupException linkEnded) {
            ended();
        }
    }

    private synchronized void handle(WireMessage message) {
        if (message.command().equals("failed")) {
            failure = message;
            passFailureOn();
        } else if (message.command().equals("describe")) {
            describe();
        }
    }

    private synchronized void describe() {
        String threads = "is starting up";
        if (listener != null) {
            Set<Attendance> before = new HashSet<>(listener.attendance());
            threads = listener.describeThreads();
            for (Attendance team : listener.attendance()) {
                // A collective that began while the threads were sampled is no sign of a hang.
                link.send(
                        WireMessage.line(before.contains(team) ? team : Attendance.idle(team.team(), team.arrivals())));
            }
        }
        link.send("cmd=threads " + WireMessage.textField(threads + uncaught.describe()));
    }

    private synchronized void passFailureOn() {
        if (listener != null && failure != null) {
            listener.peerFailed(failure.number("pe"), failure.text());
        }
    }

    private synchronized void ended() {
        if (!stopped) {
            Runtime.getRuntime().halt(1);
        }
        link.close();
    }
}
