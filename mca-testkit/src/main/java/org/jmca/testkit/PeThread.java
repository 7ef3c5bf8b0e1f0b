package org.jmca.testkit;

import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.stack.Launch;

/** One PE of a test job: its main thread, and what that does. */
final class PeThread {
    private final Execution execution;
    final int pe;
    final TestLauncher launcher;
    final Thread thread;

    interface Body {
        void run(PeThread pe) throws Exception;
    }

    PeThread(Execution execution, TestLauncher launcher, Launch launch, Body body) {
        this.execution = execution;
        this.pe = launcher.myPe();
        this.launcher = launcher;
        this.thread = Thread.ofPlatform()
                .group(execution.group)
                .name("PE " + pe)
                .daemon()
                .unstarted(() -> launch.run(() -> main(body)));
    }

    private void main(Body body) {
        try {
            body.run(this);
        } catch (Throwable thrown) {
            execution.threw(pe, thrown);
        } finally {
            execution.ended(this);
        }
    }

    /** Does what {@code Shmem.run} does, but keeps an exception where that prints it. */
    void run(Program program) {
        try (Shmem shmem = Shmem.init()) {
            try {
                program.run(shmem);
            } catch (Throwable thrown) {
                execution.threw(pe, thrown);
                shmem.abort(thrown);
            }
        }
    }
}
