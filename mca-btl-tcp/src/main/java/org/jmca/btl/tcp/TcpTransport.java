package org.jmca.btl.tcp;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Segment;

/** Drives one PE's links. */
final class TcpTransport implements Transport {
    /** Up to this many connections, trying each costs less than asking the selector first. */
    private static final int FEW_LINKS = 3;

    /** How long new callers and handshakes may go unnoticed while the links are read directly. */
    private static final long SELECT_INTERVAL = TimeUnit.MICROSECONDS.toNanos(200);

    /** After this many fruitful polls without a sleep, the next sleep is likely far off. */
    private static final int BUSY_POLLS = 16;

    private static final long TICK_INTERVAL = TimeUnit.MILLISECONDS.toNanos(50);

    private final Station station;
    private final Poller poller;
    private final List<Listener> listeners;
    private final Receiver receiver;
    private final Agenda agenda;
    private final Map<Integer, Link> links = new ConcurrentHashMap<>();
    /** The same links, to go through without allocating. */
    private final List<Link> all = new CopyOnWriteArrayList<>();

    private final List<Link> connected = new ArrayList<>();
    private final Queue<Link> unsettled = new ArrayDeque<>();
    private final Acceptor acceptor;
    private boolean started;
    private volatile boolean closed;
    private int fruitfulPolls;
    private long lastSelect;
    private long lastTick;

    TcpTransport(Station station, List<Listener> listeners, Progress progress, Receiver receiver) {
        this.station = station;
        this.poller = station.poller();
        this.listeners = listeners;
        this.receiver = receiver;
        this.agenda = new Agenda(progress);
        this.acceptor = new Acceptor(station, this::link);
    }

    @Override
    public boolean reaches(int pe) {
        return station.directory().isPeer(pe);
    }

    @Override
    public Endpoint endpoint(int pe) {
        return link(pe).sender();
    }

    private Link link(int pe) {
        return links.computeIfAbsent(pe, this::newLink);
    }

    private Link newLink(int pe) {
        Link link = new Link(station, pe, receiver, agenda, connected);
        all.add(link);
        return link;
    }

    @Override
    public int poll() {
        if (closed) {
            return 0;
        }
        start();
        agenda.endBurst();
        long now = System.nanoTime();
        int work = 0;
        boolean few = connected.size() <= FEW_LINKS;
        for (int i = 0; few && i < connected.size(); i++) {
            work += connected.get(i).ready();
        }
        if (!few) {
            selectAll();
        } else if (work > 0 && fruitfulPolls < BUSY_POLLS && ++fruitfulPolls == BUSY_POLLS) {
            select(false);
        }
        if (!few || isSelectDue(now, work)) {
            lastSelect = now;
            work += poller.select();
        }
        if (now - lastTick > TICK_INTERVAL) {
            tick(now);
        }
        work += settle();
        if (work > 0) {
            // A sleeper would be woken, inside the kernel and in vain, for each message that this thread takes first.
            poller.wake();
        }
        return work;
    }

    private void selectAll() {
        if (fruitfulPolls == BUSY_POLLS) {
            select(true);
        }
        fruitfulPolls = 0;
    }

    /** The kernel works for the selector on each arrival, which is wasted while the links are read directly. */
    private void select(boolean watched) {
        for (int i = 0; i < connected.size(); i++) {
            connected.get(i).sender().select(watched);
        }
    }

    /** A message that has just come has somebody waiting for it, so the selector can wait a little longer. */
    private boolean isSelectDue(long now, int work) {
        return work == 0
                ? poller.isDue() || now - lastSelect > SELECT_INTERVAL
                : now - lastSelect > 10 * SELECT_INTERVAL;
    }

    private void start() {
        if (!started) {
            started = true;
            lastTick = System.nanoTime();
            lastSelect = lastTick;
            try {
                acceptor.start(listeners);
            } catch (IOException e) {
                throw new SetupException("cannot watch TCP sockets: " + Sockets.describe(e) + "; check ulimit -n");
            }
        }
    }

    private void tick(long now) {
        lastTick = now;
        acceptor.tick(now);
        for (int i = 0; i < all.size(); i++) {
            all.get(i).tick(now);
        }
    }

    private int settle() {
        flushAgenda();
        int work = 0;
        for (int left = unsettled.size(); left > 0; left--) {
            work += unsettled.remove().settle();
        }
        return work;
    }

    @Override
    public void flush() {
        agenda.endBurst();
        flushAgenda();
        if (!unsettled.isEmpty()) {
            poller.wake();
        }
    }

    private void flushAgenda() {
        for (int left = agenda.size(); left > 0 && !closed; left--) {
            Link link = agenda.take();
            if (link.flush() && !unsettled.contains(link)) {
                unsettled.add(link);
            }
        }
    }

    @Override
    public boolean drained() {
        boolean drained = true;
        for (Link link : all) {
            drained &= link.sender().drained();
        }
        return drained;
    }

    @Override
    public boolean arm() {
        if (!closed) {
            start();
        }
        boolean idle = closed || (agenda.size() == 0 && unsettled.isEmpty());
        if (idle) {
            selectAll();
            poller.arm();
        }
        return idle;
    }

    @Override
    public void block(long timeoutNanos) {
        poller.block(timeoutNanos);
    }

    @Override
    public void wake() {
        poller.wake();
    }

    @Override
    public void expose(Segment segment) {
        station.heap().add(segment);
    }

    @Override
    public void withdraw(Segment segment) {
        station.heap().remove(segment);
    }

    void close() {
        closed = true;
        acceptor.close();
        for (Link link : all) {
            link.close();
        }
        poller.close();
    }
}
