package com.example.training;

import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.util.TaskInterruptListener;
import org.jmca.shmem.Rendezvous;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Task;

/** Makes the tasks of a barrier stage the PEs of one job. It is all that JMCA needs inside Spark: copy it. */
public final class BarrierJob {
    private Thread joining = Thread.currentThread();
    private Shmem running;
    private CancellationException killed;

    private BarrierJob() {}

    /** Call it once in each task of a barrier stage. The partition's number is the PE's. */
    public static <R> R call(Task<R> task) {
        BarrierTaskContext context = BarrierTaskContext.get();
        Rendezvous rendezvous = Rendezvous.through(
                context.partitionId(), context.numPartitions(), mine -> List.of(context.allGather(mine)));
        BarrierJob job = new BarrierJob();
        context.addTaskInterruptListener((TaskInterruptListener) (_, reason) -> job.kill(reason));
        try {
            return Shmem.call(rendezvous, shmem -> {
                job.joined(shmem);
                return task.call(shmem);
            });
        } finally {
            job.ended();
        }
    }

    /** Spark only marks a task that it kills, and a PE that waits in a collective would never look at that mark. */
    private synchronized void kill(String reason) {
        killed = new CancellationException("Spark killed the task: " + reason);
        if (running != null) {
            running.abort(killed);
        } else if (joining != null) {
            joining.interrupt();
        }
    }

    private synchronized void joined(Shmem shmem) {
        if (killed != null) {
            throw killed;
        }
        running = shmem;
    }

    private synchronized void ended() {
        joining = null;
        running = null;
    }
}
