package org.jmca.bcol.iboffload.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jmca.bcol.iboffload.flow.Pools;

/**
 * One round of an algorithm: tasks that are posted together and run in order. Its large waits are filled whenever their
 * data comes, so no earlier task of the list may use their memory. It sends to each peer at most once, so that one
 * credit is enough to post it.
 */
final class TaskList {
    private final Request request;
    private final List<Task> tasks = new ArrayList<>();
    private final int[] fragmentsNeeded = new int[Pools.COUNT];
    private int size;
    private int cursor;
    private boolean started;

    TaskList(Request request) {
        this.request = request;
    }

    Task add(Task.Action action) {
        if (size == tasks.size()) {
            tasks.add(new Task(request));
        }
        Task task = tasks.get(size++);
        task.action = action;
        return task;
    }

    /** Settles which fragment the send that was just added uses: sends of the same bytes share one. */
    void assignFragment(Task send) {
        Task before = size > 1 ? tasks.get(size - 2) : null;
        boolean same = before != null
                && before.action == send.action
                && before.queue == send.queue
                && (send.action == Task.Action.SEND_POOLED || before.data.startsAt(send.data))
                && before.length == send.length
                && send.action != Task.Action.SEND_CALC;
        if (same) {
            send.sharesWith = before;
        } else {
            fragmentsNeeded[send.pool()]++;
        }
    }

    Task first() {
        return tasks.getFirst();
    }

    /** Takes all the credits and fragments that the list needs, or nothing. See {@link FreeList#take} for the limit. */
    boolean tryPost(Pools pools, boolean withinLimit) {
        for (int pool = 0; withinLimit && pool < Pools.COUNT; pool++) {
            if (!pools.get(pool).hasRoomFor(fragmentsNeeded[pool])) {
                return false;
            }
        }
        for (int i = 0; i < size; i++) {
            Task task = tasks.get(i);
            if (task.needsCredit() && !task.link().window(task.queue).canReserve()) {
                return false;
            }
        }
        for (int i = 0; i < size; i++) {
            post(tasks.get(i), pools);
        }
        return true;
    }

    private static void post(Task task, Pools pools) {
        if (task.sharesWith != null) {
            task.fragment = task.sharesWith.fragment().retain();
        } else if (task.action.type == Task.Type.SEND) {
            task.fragment = pools.get(task.pool()).take();
            if (task.sendsInPlace()) {
                task.fragment.memory = task.data.memory;
            }
        }
        if (task.needsCredit()) {
            task.link().window(task.queue).reserve();
        } else if (task.isLargeWait()) {
            if (task.ahead && task.link().withheld == 0) {
                task.link().open(task);
            } else {
                task.link().withheld++;
            }
        }
    }

    /** Opens the large waits that had to wait for the earlier lists. Says whether this is the first call. */
    boolean start() {
        if (started) {
            return false;
        }
        started = true;
        for (int i = 0; i < size; i++) {
            Task task = tasks.get(i);
            if (task.isLargeWait() && !task.opened) {
                task.link().withheld--;
                task.link().open(task);
            }
        }
        return true;
    }

    void sendReadiness(long step) {
        for (int i = 0; i < size; i++) {
            if (tasks.get(i).opened) {
                tasks.get(i).link().sendReadiness(step);
            }
        }
    }

    boolean hasCurrent() {
        return cursor < size;
    }

    Task current() {
        return tasks.get(cursor);
    }

    void skip() {
        cursor++;
    }

    /** Gives back what a list that was posted still holds at its peers' queues. */
    void withdraw() {
        for (int i = cursor; i < size; i++) {
            Task task = tasks.get(i);
            if (task.needsCredit()) {
                task.link().window(task.queue).unreserve();
            } else if (task.isLargeWait()) {
                task.link().closeWaits();
            }
        }
    }

    /** Makes it empty again, after all its tasks have run and their loans are back. */
    void clear() {
        for (int i = 0; i < size; i++) {
            tasks.get(i).clear();
        }
        Arrays.fill(fragmentsNeeded, 0);
        size = 0;
        cursor = 0;
        started = false;
    }
}
