package org.jmca.testkit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One PE's attachment to the fabric: the state that other PEs touch. It exists before the PE starts and after it ends. */
final class SimNode {
    /** The links over which messages come here. */
    final List<SimLink> inbound = new CopyOnWriteArrayList<>();

    /** Completions that wait for this PE's next poll. */
    final Queue<Runnable> completions = new ConcurrentLinkedQueue<>();

    /** Peers that have gone, of which the job has not been told yet. */
    final Set<SimNode> lost = ConcurrentHashMap.newKeySet();

    /** The heap segments that rails can reach. */
    final Map<Integer, MemorySegment> exposed = new ConcurrentHashMap<>();

    final AtomicLong loans = new AtomicLong();
    final AtomicLong railOperations = new AtomicLong();
    final AtomicLong refusals = new AtomicLong();

    final int pe;
    private final Set<SimNode> connected = ConcurrentHashMap.newKeySet();
    private final AtomicLong messages = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final Semaphore doorbell = new Semaphore(0);
    private volatile @Nullable Thread dozer;
    private volatile boolean news;
    private volatile boolean gone;
    private volatile boolean killed;

    SimNode(int pe) {
        this.pe = pe;
    }

    /** From now on, each of the two notices when the other goes. */
    void connect(SimNode peer) {
        if (peer != this && !gone && connected.add(peer)) {
            peer.connected.add(this);
            if (peer.gone) {
                lose(peer);
            }
            if (gone) { // It went meanwhile, perhaps before the peer was among those to tell.
                peer.lose(this);
            }
        }
    }

    void kill() {
        killed = true;
        leave();
        signal();
    }

    void leave() {
        gone = true;
        connected.forEach(peer -> peer.lose(this));
    }

    private void lose(SimNode peer) {
        lost.add(peer);
        signal();
    }

    boolean isGone() {
        return gone;
    }

    boolean isKilled() {
        return killed;
    }

    void complete(Runnable completion) {
        completions.add(completion);
        signal();
    }

    /** Says that the next poll has something new to look at. */
    void signal() {
        news = true;
        wake();
        LockSupport.unpark(dozer);
    }

    /** Sleeps until the next poll would have work, or the time is up. */
    void doze(long nanos) {
        dozer = Thread.currentThread();
        if (!news) {
            LockSupport.parkNanos(nanos);
        }
        dozer = null;
    }

    boolean hasNews() {
        return news;
    }

    void clearNews() {
        news = false;
    }

    void wake() {
        if (doorbell.availablePermits() == 0) {
            doorbell.release();
        }
    }

    void arm() {
        doorbell.drainPermits();
    }

    void sleep(long nanos) {
        try {
            boolean _ = doorbell.tryAcquire(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    long countMessage(int length) {
        bytes.addAndGet(length);
        return messages.incrementAndGet();
    }

    Fabric.Traffic traffic() {
        return new Fabric.Traffic(
                messages.get(), bytes.get(), loans.get(), railOperations.get(), refusals.get(), connected.size());
    }
}
