package org.jmca.spml.ikrit.send;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.CreditLedger;
import org.jmca.spi.protocol.PeerTable;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/**
 * The messages that have arrived and are not yet received. It takes each at once, so that they hold up no other
 * traffic; the senders' credits bound what it holds.
 */
final class Inbox {
    /** How often a parked receiver looks whether its sender has closed, which nothing announces. */
    private static final long CLOSE_CHECK_NANOS = 500_000_000;
    /** The same for the one thread that may have to ask all other PEs, one after another. */
    private static final long OPENERS_CLOSE_CHECK_NANOS = 10_000_000;

    private static final String MALFORMED = "its length or fragments are wrong";

    private final SendServices services;
    private final Messages.Limits limits;
    private final ClosingPeers closing;
    private final PeerTable<Source> sources;
    // The sources that may have messages, in the order of their turns.
    private final Queue<Source> turns = new ArrayDeque<>();
    // The parked receivers that nobody has woken yet, oldest first.
    private final Set<Receive> parked = new LinkedHashSet<>();
    private final AtomicLong arrivals = new AtomicLong();
    private final Thread opener = Thread.currentThread();
    // How many of the PEs that follow this one are known to be closing.
    private volatile int closedSuccessors;
    private int unreceived;

    @SuppressWarnings("ArrayRecordComponent") // The payload is handed over, and never compared.
    private record Arrived(int source, byte[] payload) implements Transfers.Delivery {}

    /** One sender's messages and credit. */
    private static final class Source {
        final Queue<Arrived> messages = new ArrayDeque<>();
        final CreditLedger credit;
        boolean hasTurn;
        byte @Nullable [] partial;
        int filled;

        /** The total of credit that the sender waits for, or 0. */
        long needed;

        Source(long window) {
            credit = new CreditLedger(window);
        }
    }

    Inbox(SendServices services) {
        this.services = services;
        this.limits = services.limits();
        this.closing = services.closing();
        this.sources = new PeerTable<>(
                services.job().nPes(), _ -> new Source(services.limits().messageBuffer()));
    }

    /** Takes a piece of a message, and returns what is wrong with it or null. */
    synchronized @Nullable String onFragment(
            int pe, long total, long position, MemorySegment buffer, long at, int length) {
        Source source = sources.get(pe);
        byte[] payload = source.partial;
        source.partial = null;
        if (total < 0 || total > limits.maxMessage() || position < 0 || length > total - position) {
            return MALFORMED;
        }
        if (position == 0) {
            if (!source.credit.admits(total + SendWire.OVERHEAD)) {
                return "the sender has used up its credit";
            }
            payload = new byte[(int) total];
        } else if (payload == null || payload.length != total || position != source.filled) {
            return MALFORMED;
        }
        MemorySegment.copy(buffer, JAVA_BYTE, at, payload, (int) position, length);
        source.filled = (int) position + length;
        if (source.filled == total) {
            add(pe, payload);
        } else {
            source.partial = payload;
        }
        return null;
    }

    /** Takes a whole message. */
    synchronized void add(int pe, byte[] payload) {
        Source source = sources.get(pe);
        source.messages.add(new Arrived(pe, payload));
        source.credit.charge(payload.length + SendWire.OVERHEAD);
        offerTurn(source);
        unreceived++;
        arrivals.incrementAndGet();
        wakeOneReceiver();
    }

    /** Notes that a sender waits until this much has been received, and returns how much has. */
    synchronized long onProbe(int pe, long needed) {
        Source source = sources.get(pe);
        source.needed = needed > source.credit.freed() ? needed : 0;
        return source.credit.report();
    }

    synchronized long receivedFrom(int pe) {
        return sources.get(pe).credit.freed();
    }

    Transfers.@Nullable Delivery receive(int pe, long timeoutNanos) {
        long start = timeoutNanos == Transfers.FOREVER ? 0 : System.nanoTime();
        Receive awaited = new Receive(pe);
        long seen = -1;
        long turn = 0;
        boolean late = false;
        for (long wait = Progress.START; ; wait = idle(wait, awaited, start, timeoutNanos)) {
            long now = arrivals.get();
            Arrived message = now == seen && !awaited.woken ? null : take(awaited);
            if (message != null) {
                returnCredit(message.source());
                return message;
            }
            seen = now;
            if (Thread.currentThread().isInterrupted()) {
                throw services.job().error("interrupted while waiting for " + awaited);
            }
            if (late) {
                return null;
            }
            if ((++turn > ClosingPeers.QUICK_TURNS || services.progress().shouldPark(wait))
                    && timeoutNanos == Transfers.FOREVER
                    && isDeserted(pe)
                    && arrivals.get() == seen) {
                throw deserted(awaited);
            }
            late = timeoutNanos != Transfers.FOREVER && System.nanoTime() - start >= timeoutNanos;
        }
    }

    private long idle(long wait, Receive receive, long start, long timeoutNanos) {
        Progress progress = services.progress();
        if (!progress.shouldPark(wait)) {
            return progress.idle(wait, receive);
        }
        long nanos = receive.pe == Transfers.ANY_PE && receive.thread.equals(opener)
                ? OPENERS_CLOSE_CHECK_NANOS
                : CLOSE_CHECK_NANOS;
        if (timeoutNanos != Transfers.FOREVER) {
            nanos = timeoutNanos - (System.nanoTime() - start);
        }
        enlist(receive);
        try {
            return progress.park(wait, receive, () -> receive.woken || receive.thread.isInterrupted(), nanos);
        } finally {
            delist(receive);
        }
    }

    private synchronized void enlist(Receive receive) {
        if (hasMessage(receive.pe)) {
            receive.woken = true;
        } else {
            parked.add(receive);
        }
    }

    private synchronized void delist(Receive receive) {
        parked.remove(receive);
    }

    private void wakeOneReceiver() {
        if (parked.isEmpty()) {
            return;
        }
        for (Iterator<Receive> oldestFirst = parked.iterator(); oldestFirst.hasNext(); ) {
            Receive receive = oldestFirst.next();
            if (hasMessage(receive.pe)) {
                oldestFirst.remove();
                receive.woken = true;
                LockSupport.unpark(receive.thread);
                return;
            }
        }
    }

    private boolean hasMessage(int pe) {
        return pe == Transfers.ANY_PE
                ? unreceived > 0
                : !sources.get(pe).messages.isEmpty();
    }

    /** A woken receiver may find another message than the one that woke it, or none, so it passes the call on. */
    private synchronized @Nullable Arrived take(Receive receive) {
        Arrived message = take(receive.pe);
        if (message != null) {
            unreceived--;
        }
        if (receive.woken) {
            receive.woken = false;
            wakeOneReceiver();
        }
        return message;
    }

    /** Whether all that could send are closing. They are asked one by one, so that a wait makes one link at most. */
    private boolean isDeserted(int pe) {
        if (pe != Transfers.ANY_PE) {
            return closing.isClosing(pe);
        }
        if (!Thread.currentThread().equals(opener)) {
            // This may be a listener thread, which the PE's main thread will stop with a message.
            return false;
        }
        int myPe = services.job().myPe();
        int known = closedSuccessors;
        while (known < services.job().nPes() - 1
                && closing.isClosing((myPe + known + 1) % services.job().nPes())) {
            closedSuccessors = ++known;
        }
        // Where a PE's threads send to each other, the next message may be theirs.
        return known > 0 && known == services.job().nPes() - 1 && receivedFrom(myPe) == 0;
    }

    private RuntimeException deserted(Receive awaited) {
        String who = awaited.pe == Transfers.ANY_PE ? "all other PEs have" : "PE " + awaited.pe + " has";
        return services.job()
                .error("PE " + services.job().myPe() + " waits for " + awaited + ", but " + who
                        + " called close() and no message is left; every receive needs a send");
    }

    private @Nullable Arrived take(int pe) {
        if (pe != Transfers.ANY_PE) {
            return takeFrom(sources.get(pe));
        }
        for (Source source = turns.poll(); source != null; source = turns.poll()) {
            source.hasTurn = false;
            Arrived message = takeFrom(source);
            if (message != null) {
                offerTurn(source);
                return message;
            }
        }
        return null;
    }

    private static @Nullable Arrived takeFrom(Source source) {
        Arrived message = source.messages.poll();
        if (message != null) {
            source.credit.free(message.payload().length + SendWire.OVERHEAD);
        }
        return message;
    }

    private void offerTurn(Source source) {
        if (!source.hasTurn && !source.messages.isEmpty()) {
            source.hasTurn = true;
            turns.add(source);
        }
    }

    private void returnCredit(int pe) {
        long received = creditDue(pe);
        if (received > 0) {
            services.channel().post(pe, SendWire.CREDIT, received, 0, 0, 0);
            services.progress().flush();
        }
    }

    /** Credit goes back in large steps, or as soon as a waiting sender has enough. Returns 0 if none is due. */
    private synchronized long creditDue(int pe) {
        Source source = sources.get(pe);
        boolean unblocks = source.needed > 0 && source.needed <= source.credit.freed();
        if (unblocks) {
            source.needed = 0;
        }
        return unblocks || source.credit.owed() >= limits.messageBuffer() / 4 ? source.credit.report() : 0;
    }

    /** One thread's call of {@code receive}. */
    private static final class Receive {
        final int pe;
        final Thread thread = Thread.currentThread();
        volatile boolean woken;

        Receive(int pe) {
            this.pe = pe;
        }

        @Override
        public String toString() {
            return pe == Transfers.ANY_PE ? "a message from any PE" : "a message from PE " + pe;
        }
    }
}
