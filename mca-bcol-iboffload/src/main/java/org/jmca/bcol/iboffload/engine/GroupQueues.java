package org.jmca.bcol.iboffload.engine;

import java.util.List;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jspecify.annotations.Nullable;

/** A group's links, each made on first use. They exist from the group's first message, which may precede its join. */
final class GroupQueues {
    final long group;

    private final Engine engine;
    private final LongMap<PeerQueues> byPe = new LongMap<>();
    private List<Integer> members = List.of();
    private @Nullable Request request;

    GroupQueues(Engine engine, long group) {
        this.engine = engine;
        this.group = group;
    }

    /** The group's request, or null before this PE has joined. */
    @Nullable
    Request request() {
        return request;
    }

    void joined(List<Integer> pes, Request joiner) {
        members = pes;
        request = joiner;
        for (PeerQueues link : byPe.values()) {
            checkMember(link.pe);
        }
    }

    PeerQueues to(int pe) {
        PeerQueues link = byPe.get(pe);
        if (link == null) {
            checkMember(pe);
            link = new PeerQueues(engine, group, pe);
            byPe.add(pe, link);
        }
        return link;
    }

    int count() {
        return byPe.values().size();
    }

    /** Frees the messages of steps that this PE will never start. */
    void dropEarlyMessages() {
        for (PeerQueues link : byPe.values()) {
            link.window(Queue.BARRIER).dropEarly();
            link.window(Queue.REGULAR).dropEarly();
        }
    }

    long heldCredits() {
        long count = 0;
        for (PeerQueues link : byPe.values()) {
            count += link.heldCredits();
        }
        return count;
    }

    private void checkMember(int pe) {
        if (request != null && !members.contains(pe)) {
            throw new CorruptMessage(pe, "its sender is no member of group " + group);
        }
    }
}
