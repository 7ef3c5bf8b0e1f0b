package org.jmca.testkit;

import java.util.List;
import java.util.regex.Pattern;
import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.spi.pmi.Attendance;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** The pmi component of one PE of a test job. It holds core to the limits that real launchers have. */
final class TestLauncher extends AbstractComponent<Launcher> implements Launcher {
    private static final Pattern KEY = Pattern.compile("[\\w-]{1,40}");
    private static final Pattern VALUE = Pattern.compile("[\\w-]{1," + MAX_VALUE + "}");

    private final Execution execution;
    private final int pe;
    private volatile @Nullable Listener listener;
    private volatile boolean started;
    private volatile boolean finished;

    TestLauncher(Execution execution, int pe) {
        super(FRAMEWORK, "testkit", 100);
        this.execution = execution;
        this.pe = pe;
    }

    @Override
    public Launcher init(InitContext<Launcher> context) {
        if (started) {
            throw new IllegalStateException("a PE of a test job, like a launched process, can start only one stack");
        }
        started = true;
        return this;
    }

    @Override
    public void fini() {
        finished = true;
    }

    @Override
    public int myPe() {
        return pe;
    }

    @Override
    public int nPes() {
        return execution.nPes();
    }

    @Override
    public boolean singleMachine() {
        return true;
    }

    @Override
    public void put(String key, String value) {
        if (!KEY.matcher(key).matches() || !VALUE.matcher(value).matches()) {
            throw new IllegalArgumentException("a launcher cannot carry " + key + "=" + value);
        }
        execution.store.put(pe, key, value);
    }

    @Override
    public void fence() {
        execution.store.fence();
    }

    @Override
    public String get(int pe, String key) {
        return execution.store.get(pe, key);
    }

    @Override
    public void report(String text) {
        execution.report(text);
    }

    @Override
    public void programThrew(Throwable thrown) {
        execution.threw(pe, thrown);
    }

    @Override
    public void abort(int status) {
        execution.exited(status);
        execution.tellOthers(pe, "it ended the job with status " + status);
    }

    @Override
    public void attach(Listener listener) {
        this.listener = listener;
        execution.attached(this);
    }

    boolean leftOpen() {
        return started && !finished;
    }

    void tell(int failedPe, String how) {
        Listener attached = listener;
        if (attached != null && !finished) {
            attached.peerFailed(failedPe, how);
        }
    }

    List<Attendance> attendance() {
        Listener attached = listener;
        return attached == null || finished ? List.of() : attached.attendance();
    }

    String describe() {
        Listener attached = listener;
        return attached == null || finished ? "" : attached.describeThreads().strip();
    }
}
