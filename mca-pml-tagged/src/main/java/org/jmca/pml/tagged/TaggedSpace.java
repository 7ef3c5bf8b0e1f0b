package org.jmca.pml.tagged;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.LongPredicate;
import org.jmca.component.Log;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Landing;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.MessageRequest;
import org.jmca.spi.pml.MessageSpace;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.protocol.PeerTable;

/** One space: its channel, whose messages it hands to the {@link Inbox} or an {@link Outbox}, and its retries. */
final class TaggedSpace implements MessageSpace, Receiver, Progress.Task {
    final Services services;
    final Messages.Limit limit;
    final Channel channel;
    final Inbox inbox;
    final DirectReads directReads;

    private final PeerTable<Outbox> outboxes;

    /** The outboxes that have something left to send. Its monitor is the innermost lock. */
    private final ArrayDeque<Outbox> backlogged = new ArrayDeque<>();

    private volatile int backlog;

    TaggedSpace(Services services, String name, Messages.Limit limit, LongPredicate mayBeOpen) {
        this.services = services;
        this.limit = limit;
        this.channel = services.network().channel("pml.tagged." + name, this);
        this.inbox = new Inbox(this, mayBeOpen);
        this.directReads = new DirectReads(this);
        this.outboxes = new PeerTable<>(services.job().nPes(), pe -> new Outbox(this, pe));
        services.progress().addTask(this);
        services.progress().addTask(directReads);
    }

    @Override
    public MessageRequest newRequest() {
        return new TaggedRequest(this);
    }

    @Override
    public void close(long context) {
        inbox.close(context);
    }

    @Override
    public boolean isAnnounced() {
        for (int pe = 0; pe < services.job().nPes(); pe++) {
            Outbox outbox = outboxes.find(pe);
            if (outbox != null && !outbox.isAnnounced()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean holdsBack(int source, int sendId) {
        return inbox.holdsBack(source, sendId);
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        if (services.log().enabled(Log.TRACE)) {
            services.log().log(Log.TRACE, "kind " + kind + " with " + length + " bytes from PE " + source);
        }
        switch (kind) {
            case Wire.WHOLE -> inbox.onWhole(source, a, b, payload, offset, length);
            case Wire.BEGIN -> inbox.onBegin(source, a, b, c);
            case Wire.ANNOUNCE -> inbox.onAnnounce(source, a, b, c, d);
            case Wire.MORE, Wire.DATA -> inbox.onPiece(source, kind, a == Wire.CUT_SHORT, payload, offset, length);
            case Wire.WITHDRAW -> inbox.onWithdraw(source, (int) a);
            case Wire.GRANT, Wire.TAKEN, Wire.WITHDRAWN -> outbox(source).onAnswer(kind, a, b);
            case Wire.CREDIT -> outbox(source).onCredit(a);
            default -> throw new IllegalArgumentException("its kind, " + kind + ", is unknown");
        }
    }

    @Override
    public boolean landing(int source, int kind, long a, long b, long c, long d, int length, Landing place) {
        return (kind == Wire.MORE || kind == Wire.DATA) && inbox.landing(source, kind, length, place);
    }

    @Override
    public int run() {
        int work = 0;
        for (int turns = backlog; turns > 0; turns--) {
            work += nextBacklogged().pump();
        }
        return work;
    }

    @Override
    public boolean runsOnRequest() {
        return true;
    }

    @Override
    public boolean pending() {
        return backlog > 0;
    }

    Outbox outbox(int pe) {
        return outboxes.get(pe);
    }

    /** Sends a GRANT, TAKEN or WITHDRAWN. */
    void answer(Incoming message, int kind) {
        channel.post(message.source, kind, Wire.sendId(message.label), message.cost, 0, 0);
    }

    void pumpLater(Outbox outbox) {
        synchronized (backlogged) {
            backlogged.add(outbox);
            backlog = backlogged.size();
        }
    }

    private Outbox nextBacklogged() {
        synchronized (backlogged) {
            backlog = backlogged.size() - 1;
            return backlogged.remove();
        }
    }
}
