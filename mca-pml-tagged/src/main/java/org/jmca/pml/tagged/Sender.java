package org.jmca.pml.tagged;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.protocol.CreditLedger;
import org.jspecify.annotations.Nullable;

/** What a receiver knows of one PE's messages. The {@link Inbox}'s monitor guards it. */
final class Sender {
    final CreditLedger ledger;

    /** The message that MORE continues. */
    @Nullable
    Incoming eager;

    /** The messages whose DATA is to come, in order. */
    final ArrayDeque<Incoming> granted = new ArrayDeque<>();

    private final Messages.Limit limit;

    /** By their sends' ids. */
    private final Map<Integer, Incoming> heldBack = new HashMap<>();

    /** Those of them that would fit an empty buffer, oldest first. */
    private final SequencedSet<Incoming> waitingForRoom = new LinkedHashSet<>();

    Sender(Messages.Limit limit) {
        this.limit = limit;
        this.ledger = new CreditLedger(limit.bytes());
    }

    /** This end decides, since the sender's window lacks the credit that has been freed and not yet reported. */
    boolean hasRoomFor(Incoming message) {
        return fits(message.size, ledger.held());
    }

    /** Whether a message of that size may ever wait at the receiver. */
    boolean couldFit(long size) {
        return fits(size, 0);
    }

    void holdBack(Incoming message) {
        message.state = Incoming.State.HELD_BACK;
        heldBack.put(Wire.sendId(message.label), message);
        if (couldFit(message.size)) {
            waitingForRoom.add(message);
        }
    }

    void letGo(Incoming message) {
        if (message.state == Incoming.State.HELD_BACK) {
            message.state = Incoming.State.ARRIVING;
            heldBack.remove(Wire.sendId(message.label));
            waitingForRoom.remove(message);
        }
    }

    @Nullable
    Incoming heldBack(int sendId) {
        return heldBack.get(sendId);
    }

    /** The oldest message that waits for room, if there is room for it now. */
    @Nullable
    Incoming nextToAdmit() {
        return !waitingForRoom.isEmpty() && hasRoomFor(waitingForRoom.getFirst()) ? waitingForRoom.getFirst() : null;
    }

    private boolean fits(long size, long held) {
        return Wire.cost(size) <= limit.bytes() - held || (held == 0 && limit.admitsOneLarger());
    }
}
