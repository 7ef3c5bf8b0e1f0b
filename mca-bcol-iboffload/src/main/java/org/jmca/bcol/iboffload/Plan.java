package org.jmca.bcol.iboffload;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.bcol.iboffload.Task.Action;
import org.jspecify.annotations.Nullable;

/**
 * Where an algorithm writes its rounds, each of which becomes a {@link TaskList}. Peers are named by index. A transfer
 * of no bytes is left out, at both ends.
 *
 * <p>No credits are too few for an algorithm that keeps two rules: a message is sent and awaited in the same round of
 * one order that all members share, and a round's sends come before its waits.
 */
final class Plan {
    /** When a large wait's memory may be written. */
    enum Write {
        /** As soon as the list is posted: earlier lists do not use it, or have finished with it if the peer sends. */
        AHEAD,
        /** Only when the earlier lists are done. */
        IN_TURN
    }

    final int me;
    final int size;
    final Settings settings;

    /** The lists that are written but not posted. */
    final ArrayDeque<TaskList> lists = new ArrayDeque<>();

    private final Request request;
    private final Links links;
    private final int[] pes;
    private final ArrayDeque<TaskList> spare = new ArrayDeque<>();
    private @Nullable TaskList round;

    Plan(Request request, Links links, int[] pes, int me, Settings settings) {
        this.request = request;
        this.links = links;
        this.pes = pes;
        this.me = me;
        this.size = pes.length;
        this.settings = settings;
    }

    /** The member that many places after this one, in a ring. */
    int after(int places) {
        return Math.floorMod(me + places, size);
    }

    /** Ends the round, if it has a task. */
    void endRound() {
        if (round != null) {
            lists.add(round);
            round = null;
        }
    }

    void recycle(TaskList list) {
        list.clear();
        spare.push(list);
    }

    /** Memory until the step ends. An algorithm asks once. */
    MemorySegment scratch(long bytes) {
        return request.scratch(bytes);
    }

    /** Has a copy made that no task depends on, at moments when the step would only wait. */
    void copyMeanwhile(MemorySegment destination, MemorySegment source) {
        request.copyMeanwhile(destination, source);
    }

    void sendEnvelope(int member) {
        round().assignFragment(envelope(Action.SEND_POOLED, member));
    }

    void takeEnvelope(int member) {
        envelope(Action.WAIT_ENVELOPE, member);
    }

    void mergeEnvelope(int member) {
        envelope(Action.WAIT_MERGE, member);
    }

    /** Merges in the envelope that this round began by sending. */
    void mergeSentEnvelope() {
        Task task = round().add(Action.MERGE_SENT);
        task.queue = Queue.BARRIER;
        task.sharesWith = round().first();
    }

    void send(int member, MemorySegment data) {
        boolean inPlace = data.isNative() && settings.useUserBuffers;
        send(inPlace ? Action.SEND_ZERO_COPY : Action.SEND_PACKED, member, data, data, data);
    }

    /** Sends the combination of two operands, and keeps it nowhere. */
    void sendCombined(int member, MemorySegment left, MemorySegment right) {
        send(Action.SEND_CALC, member, left, left, right);
    }

    /** Combines two operands into {@code data}, and sends each piece while it is still in the cache. */
    void combineAndSend(int member, MemorySegment data, MemorySegment left, MemorySegment right) {
        send(Action.SEND_ZERO_COPY_CALC, member, data, left, right);
    }

    void receive(int member, MemorySegment data, Write when) {
        receive(Action.WAIT_DATA, member, data, data, when);
    }

    /** Fills {@code data} with the member's message combined with the operand. */
    void receiveCombined(int member, MemorySegment data, MemorySegment operand, Write when) {
        receive(Action.WAIT_COMBINE, member, data, operand, when);
    }

    /** The same, ahead, with the operand of the lower index on the left: two members that swap get the same bits. */
    void receiveCombinedInOrder(int member, MemorySegment data, MemorySegment operand) {
        receive(member < me ? Action.WAIT_COMBINE : Action.WAIT_COMBINE_RIGHT, member, data, operand, Write.AHEAD);
    }

    void combine(MemorySegment data, MemorySegment left, MemorySegment right) {
        add(Action.COMBINE, data, left, right);
    }

    void copy(MemorySegment destination, MemorySegment source) {
        // Segments are equal if they start at the same place.
        if (source.byteSize() > 0 && !destination.equals(source)) {
            add(Action.COPY, destination, source, source);
        }
    }

    private void send(Action action, int member, MemorySegment data, MemorySegment left, MemorySegment right) {
        if (data.byteSize() > 0) {
            round().assignFragment(connect(add(action, data, left, right), member));
        }
    }

    private void receive(Action action, int member, MemorySegment data, MemorySegment operand, Write when) {
        if (data.byteSize() > 0) {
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

    private Task add(Action action, MemorySegment data, MemorySegment left, MemorySegment right) {
        Task task = round().add(action);
        task.queue = Queue.REGULAR;
        task.data = data;
        task.left = left;
        task.right = right;
        task.length = left.byteSize();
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
