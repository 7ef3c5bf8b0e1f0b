package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jmca.bcol.iboffload.algorithm.Algorithm;
import org.jmca.bcol.iboffload.algorithm.Range;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** A group's current exchange or data step: it posts the plan's lists in order, and runs them one after the other. */
final class Request implements Step {
    /** Short enough that a message which arrives meanwhile waits a few microseconds. */
    private static final int COPY_SLICE = 64 << 10;

    final TaskListPlan plan;
    final TaskRunner runner;

    /** Whether it is among the engine's retries. */
    boolean queued;

    private final Engine engine;
    private final Owner owner;
    private final ArrayDeque<TaskList> posted = new ArrayDeque<>();
    private final Consumer<TaskList> sendReadiness;
    private @Nullable Algorithm algorithm;
    private @Nullable MemorySegment scratch;
    private final Range copyTo = new Range();
    private final Range copyFrom = new Range();
    private long copied;
    private boolean running;
    private long workSeen;
    private @Nullable RuntimeException failedStart;
    private volatile boolean done = true;

    /** The group that a request belongs to. */
    interface Owner {
        /** Runs all of its requests, since the end of one may let another go on. */
        void run();

        /** The request's last task has run. It is not done yet for those that advance it. */
        void ended(Request request);
    }

    Request(Engine engine, GroupQueues links, int[] pes, int me, Owner owner) {
        this.owner = owner;
        this.engine = engine;
        plan = new TaskListPlan(this, links, pes, me, engine.settings);
        runner = new TaskRunner(engine);
        sendReadiness = list -> list.sendReadiness(runner.step);
    }

    /** Starts the next step: the rounds that the plan has already, and then the algorithm's. */
    Step start(long step, @Nullable Algorithm rest) {
        plan.endRound();
        algorithm = rest;
        runner.step = step;
        done = false;
        try {
            run();
        } catch (RuntimeException e) {
            // The others are in the step already, and core fails the job for what an advance throws.
            failedStart = e;
        }
        return this;
    }

    /** The progress engine does all the work, so a waiting caller takes no lock. */
    @Override
    public State advance() {
        if (failedStart != null) {
            throw failedStart;
        }
        return done ? State.DONE : State.WAITING;
    }

    boolean isDone() {
        return done;
    }

    /** Goes on until a task has to wait. */
    void run() {
        if (done) {
            return;
        }
        running = true;
        try {
            for (TaskList list; (list = post()) != null && runTasks(list); ) {
                plan.recycle(posted.remove());
            }
        } finally {
            running = false;
        }
        if (posted.isEmpty() && plan.lists.isEmpty() && !runner.tentative) {
            finish();
        } else if (runner.refused || (copied < copyFrom.length && !runner.tentative)) {
            engine.retry(this);
        }
    }

    /** Runs after a poll, and copies a slice if that brought nothing for this step. Says whether it got anywhere. */
    boolean retry() {
        long before = runner.work;
        owner.run();
        if (runner.work == workSeen && !runner.tentative) {
            copy(COPY_SLICE);
        }
        workSeen = runner.work;
        return runner.work != before || done;
    }

    /** The task that waits for the link's next message on that queue, if it is the one that holds up the others. */
    @Nullable
    Task waiting(PeerQueues link, Queue queue) {
        TaskList list = posted.peek();
        if (list == null || !list.hasCurrent()) {
            return null;
        }
        Task task = list.current();
        return task.action.type == Task.Type.WAIT && task.queue == queue && task.link().pe == link.pe ? task : null;
    }

    void returned(Task send) {
        synchronized (engine) {
            if (done) {
                return; // The step was abandoned.
            }
            runner.returned(send);
            if (!running) {
                run();
            }
        }
    }

    /** Drops the rest of the step, and with it every reference to the caller's memory. */
    void cancel() {
        plan.endRound();
        for (TaskList list; (list = posted.poll()) != null; plan.recycle(list)) {
            list.withdraw();
        }
        while (!plan.lists.isEmpty()) {
            plan.recycle(plan.lists.remove());
        }
        dropAlgorithm();
        runner.undoLog.clear();
        release();
    }

    MemorySegment scratch(long bytes) {
        scratch = engine.pools.takeScratch(bytes);
        return scratch;
    }

    void copyMeanwhile(Range destination, Range source) {
        copyTo.set(destination);
        copyFrom.set(source);
    }

    private void finish() {
        copy(Long.MAX_VALUE);
        owner.ended(this);
        release();
    }

    private void release() {
        copied = 0;
        copyTo.clear();
        copyFrom.clear();
        if (scratch != null) {
            engine.pools.giveBackScratch(scratch);
            scratch = null;
        }
        done = true;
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
        if (first != null && (first.start() || changed)) {
            posted.forEach(sendReadiness);
        }
        return first;
    }

    /** Says whether there is a list to post. */
    private boolean planAhead() {
        while (plan.lists.isEmpty() && algorithm != null && (posted.isEmpty() || !algorithm.needsResults())) {
            if (!algorithm.planNext()) {
                dropAlgorithm();
            }
            plan.endRound();
        }
        return !plan.lists.isEmpty();
    }

    private void dropAlgorithm() {
        if (algorithm != null) {
            algorithm.release();
            algorithm = null;
        }
    }

    private boolean runTasks(TaskList list) {
        while (list.hasCurrent()) {
            if (!runner.run(list.current())) {
                return false;
            }
            list.skip();
        }
        return runner.loans == 0;
    }

    private void copy(long most) {
        long length = Math.min(most, copyFrom.length - copied);
        if (length > 0) {
            Copies.copy(copyFrom.memory, copyFrom.offset + copied, copyTo.memory, copyTo.offset + copied, length);
            copied += length;
            runner.work++;
        }
    }
}
