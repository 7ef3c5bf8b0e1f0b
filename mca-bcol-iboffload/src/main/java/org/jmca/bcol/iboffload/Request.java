package org.jmca.bcol.iboffload;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** A group's current step: it posts the plan's lists in order, and runs them one after the other. */
final class Request implements Step {
    /** Short enough that a message which arrives meanwhile waits a few microseconds. */
    private static final int COPY_SLICE = 64 << 10;

    final Plan plan;
    final Worker worker;

    /** Whether it is among the engine's retries. */
    boolean queued;

    private final Engine engine;
    private final ArrayDeque<TaskList> posted = new ArrayDeque<>();
    private @Nullable Algorithm algorithm;
    private @Nullable MemorySegment scratch;
    private MemorySegment copyTo = MemorySegment.NULL;
    private MemorySegment copyFrom = MemorySegment.NULL;
    private long copied;
    private boolean running;
    private long workReported;

    Request(Engine engine, Links links, int[] pes, int me) {
        this.engine = engine;
        plan = new Plan(this, links, pes, me, engine.settings);
        worker = new Worker(engine);
    }

    /** Starts the next step: the rounds that the plan has already, and then the algorithm's. */
    Step start(@Nullable Algorithm rest) {
        plan.endRound();
        algorithm = rest;
        worker.step++;
        run();
        return this;
    }

    @Override
    public State advance() {
        synchronized (engine) {
            run();
            if (worker.work == workReported || listsDone()) {
                copySlice();
            }
            if (isDone()) {
                return State.DONE;
            }
            boolean worked = worker.work != workReported;
            workReported = worker.work;
            return worked ? State.WORKED : State.WAITING;
        }
    }

    boolean isDone() {
        return listsDone() && copied == copyFrom.byteSize();
    }

    /** Goes on until a task has to wait. */
    void run() {
        running = true;
        try {
            for (TaskList list = post(); list != null && runTasks(list); list = post()) {
                plan.recycle(posted.remove());
            }
        } finally {
            running = false;
        }
        if (worker.refused) {
            engine.retry(this);
        } else if (scratch != null && listsDone()) {
            engine.pools.giveBackScratch(scratch);
            scratch = null;
        }
    }

    /** The task that waits for the link's next message on that queue, if it is the one that holds up the others. */
    @Nullable
    Task waiting(Link link, Queue queue) {
        TaskList list = posted.peek();
        if (list == null || !list.hasCurrent()) {
            return null;
        }
        Task task = list.current();
        return task.action.type == Task.Type.WAIT && task.queue == queue && task.link().pe == link.pe ? task : null;
    }

    void returned(Task send) {
        synchronized (engine) {
            worker.returned(send);
            if (!running) {
                engine.retry(this);
            }
        }
    }

    MemorySegment scratch(long bytes) {
        scratch = engine.pools.takeScratch(bytes);
        return scratch;
    }

    void copyMeanwhile(MemorySegment destination, MemorySegment source) {
        copyTo = destination;
        copyFrom = source;
    }

    private boolean listsDone() {
        return posted.isEmpty() && plan.lists.isEmpty() && algorithm == null;
    }

    /** Posts what can be, never a list before an earlier one, and returns the list to run. */
    private @Nullable TaskList post() {
        boolean changed = false;
        while (posted.size() < engine.settings.pipelineDepth
                && planAhead()
                && plan.lists.element().tryPost(engine.pools, !posted.isEmpty())) {
            posted.add(plan.lists.remove());
            changed = true;
        }
        TaskList first = posted.peek();
        if (first != null && (first.start() || changed) && !worker.exchanging) {
            for (TaskList list : posted) {
                list.sendReadiness();
            }
        }
        return first;
    }

    /** Says whether there is a list to post. */
    private boolean planAhead() {
        while (plan.lists.isEmpty() && algorithm != null && (posted.isEmpty() || !algorithm.needsResults())) {
            if (!algorithm.planNext()) {
                algorithm = null;
            }
            plan.endRound();
        }
        return !plan.lists.isEmpty();
    }

    private boolean runTasks(TaskList list) {
        while (list.hasCurrent()) {
            if (!worker.run(list.current())) {
                return false;
            }
            list.skip();
        }
        return worker.loans == 0;
    }

    private void copySlice() {
        long rest = copyFrom.byteSize() - copied;
        if (rest > 0) {
            long length = listsDone() ? rest : Math.min(rest, COPY_SLICE);
            MemorySegment.copy(copyFrom, copied, copyTo, copied, length);
            copied += length;
            worker.work++;
            if (length == rest) {
                copied = 0;
                copyMeanwhile(MemorySegment.NULL, MemorySegment.NULL);
            }
        }
    }
}
