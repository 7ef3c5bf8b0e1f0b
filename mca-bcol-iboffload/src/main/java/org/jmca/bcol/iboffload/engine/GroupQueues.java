package org.jmca.bcol.iboffload.engine;

import java.util.List;
import org.jmca.bcol.iboffload.flow.CorruptMessage;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jspecify.annotations.Nullable;

/** A group's queues to its peers, each made on first use. They exist from the group's first message, which may precede its join. */
final class GroupQueues {
    final long group;

    private final Engine engine;
    private final LongMap<PeerQueues> byPe = new LongMap<>();
    private List<Integer> members = List.of();
    private @Nullable OffloadGroup member;

    GroupQueues(Engine engine, long group) {
        this.engine = engine;
        this.group = group;
    }

    /** This PE's end of the group, or null before it has joined. */
    @Nullable
    OffloadGroup member() {
        return member;
    }

    void joined(List<Integer> pes, OffloadGroup joiner) {
        members = pes;
        member = joiner;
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

    void dropEarlyBefore(long step) {
        for (PeerQueues link : byPe.values()) {
            link.dropEarlyBefore(step);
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
        if (member != null && !members.contains(pe)) {
            throw new CorruptMessage(pe, "its sender is no member of group " + group);
        }
    }
}
