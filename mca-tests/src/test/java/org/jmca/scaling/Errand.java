package org.jmca.scaling;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.shmem.Shmem;
import org.jmca.spi.job.Progress;

/** Runs code in progress context, where no message changes the stack. */
final class Errand implements Component<Errand>, Progress.Task {
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    /** For a job that has this component. */
    static Footprint footprintOf(Shmem shmem) throws Exception {
        FutureTask<Footprint> count = new FutureTask<>(() -> new Footprint(shmem));
        shmem.module(Errand.class).orElseThrow().waiting.add(count);
        shmem.module(Progress.class).orElseThrow().runSoon();
        return count.get();
    }

    @Override
    public Framework<Errand> framework() {
        return new Framework<>("errand", Errand.class, Framework.Choice.ONE, false);
    }

    @Override
    public String name() {
        return "queue";
    }

    @Override
    public int defaultPriority() {
        return 0;
    }

    @Override
    public Errand init(InitContext<Errand> context) {
        context.get(Progress.class).addTask(this);
        return this;
    }

    @Override
    public int run() {
        Runnable next = waiting.poll();
        if (next != null) {
            next.run();
        }
        return next == null ? 0 : 1;
    }

    @Override
    public boolean pending() {
        return !waiting.isEmpty();
    }
}
