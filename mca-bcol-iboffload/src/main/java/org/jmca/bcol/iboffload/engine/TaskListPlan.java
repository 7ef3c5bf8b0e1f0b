package org.jmca.bcol.iboffload.engine;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.bcol.iboffload.algorithm.Plan;
import org.jmca.bcol.iboffload.algorithm.Range;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.engine.Task.Action;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jspecify.annotations.Nullable;

/** Writes an algorithm's rounds as {@link TaskList}s, which it reuses. */
final class TaskListPlan extends Plan {

    /** The lists that are written but not posted. */
    final ArrayDeque<TaskList> lists = new ArrayDeque<>();

    private final Request request;
    private final GroupQueues links;
    private final int[] pes;
    private final ArrayDeque<TaskList> spare = new ArrayDeque<>();
    private @Nullable TaskList round;

    TaskListPlan(Request request, GroupQueues links, int[] pes, int me, Settings settings) {
        super(me, pes.length, settings);
        this.request = request;
        this.links = links;
        this.pes = pes;
    }

    @Override
    protected void endRound() {
        if (round != null) {
            lists.add(round);
            round = null;
        }
    }

    void recycle(TaskList list) {
        list.clear();
        spare.push(list);
    }

    @Override
    protected MemorySegment scratch(long bytes) {
        return request.scratch(bytes);
    }

    @Override
    protected void copyMeanwhile(Range destination, Range source) {
        request.copyMeanwhile(destination, source);
    }

    @Override
    protected void sendEnvelope(int member) {
        round().assignFragment(envelope(Action.SEND_POOLED, member));
    }

    @Override
    protected void takeEnvelope(int member) {
        envelope(Action.WAIT_ENVELOPE, member);
    }

    @Override
    protected void mergeEnvelope(int member) {
        envelope(Action.WAIT_MERGE, member);
    }

    @Override
    protected void mergeSentEnvelope() {
        Task task = round().add(Action.MERGE_SENT);
        task.queue = Queue.BARRIER;
        task.sharesWith = round().first();
    }

    @Override
    protected void send(int member, Range data) {
        send(settings.useUserBuffers ? Action.SEND_ZERO_COPY : Action.SEND_PACKED, member, data, data, data);
    }

    @Override
    protected void sendCombined(int member, Range left, Range right) {
        send(Action.SEND_CALC, member, left, left, right);
    }

    @Override
    protected void combineAndSend(int member, Range data, Range left, Range right) {
        send(Action.SEND_ZERO_COPY_CALC, member, data, left, right);
    }

    @Override
    protected void receive(int member, Range data, Write when) {
        receive(Action.WAIT_DATA, member, data, data, when);
    }

    @Override
    protected void receiveCombined(int member, Range data, Range operand, Write when) {
        receive(Action.WAIT_COMBINE, member, data, operand, when);
    }

    @Override
    protected void receiveCombinedInOrder(int member, Range data, Range operand) {
        receive(member < me ? Action.WAIT_COMBINE : Action.WAIT_COMBINE_RIGHT, member, data, operand, Write.AHEAD);
    }

    @Override
    protected void combine(Range data, Range left, Range right) {
        add(Action.COMBINE, data, left, right);
    }

    @Override
    protected void copy(Range destination, Range source) {
        if (source.length > 0 && !destination.startsAt(source)) {
            add(Action.COPY, destination, source, source);
        }
    }

    private void send(Action action, int member, Range data, Range left, Range right) {
        if (data.length > 0) {
            round().assignFragment(connect(add(action, data, left, right), member));
        }
    }

    private void receive(Action action, int member, Range data, Range operand, Write when) {
        if (data.length > 0) {
            connect(add(action, data, operand, operand), member).ahead = when == Write.AHEAD;
        }
    }

    private Task envelope(Action action, int member) {
        Task task = round().add(action);
        task.link = links.to(pes[member]);
        task.queue = Queue.BARRIER;
        task.length = 1;
        return task;
    }

    private Task add(Action action, Range data, Range left, Range right) {
        Task task = round().add(action);
        task.queue = Queue.REGULAR;
        task.data.set(data);
        task.left.set(left);
        task.right.set(right);
        task.length = left.length;
        return task;
    }

    private Task connect(Task task, int member) {
        task.link = links.to(pes[member]);
        task.queue = task.link.queueFor(task.length);
        return task;
    }

    private TaskList round() {
        if (round == null) {
            round = spare.isEmpty() ? new TaskList(request) : spare.pop();
        }
        return round;
    }
}
