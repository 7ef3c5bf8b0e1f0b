package org.jmca.pmi.tcp;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pmi.PeerLost;
import org.jspecify.annotations.Nullable;

/** What the coordinator has told this PE. The loop's thread fills it, and the application's threads wait on it. */
final class Inbox implements Consumer<Message> {
    static final String LEFT_EARLY = "it left during start-up";

    private final int myPe;
    private final Map<String, String> values = new ConcurrentHashMap<>();

    /** The first step is that all have come, and each fence is another. */
    private int steps;

    private boolean allByLoopback;
    private boolean coordinatorLeft;
    private @Nullable Message failure;
    private Launcher.@Nullable Listener listener;

    Inbox(int myPe) {
        this.myPe = myPe;
    }

    @Override
    public synchronized void accept(Message message) {
        switch (message.kind()) {
            case STARTED -> {
                allByLoopback = message.flag();
                steps++;
            }
            case RELEASE -> {
                List<String> texts = message.texts();
                for (int i = 0; i < texts.size(); i += 2) {
                    values.put(texts.get(i), texts.get(i + 1));
                }
                steps++;
            }
            case FAILED -> {
                if (failure == null) {
                    failure = message;
                    tellListener();
                }
            }
            case BYE -> coordinatorLeft = true;
            default -> {}
        }
        notifyAll();
    }

    synchronized void attach(Launcher.Listener newListener) {
        listener = newListener;
        tellListener();
    }

    /** A failure of the job as a whole comes from a PE that has given up, and PE 0 is the one that says so. */
    private void tellListener() {
        if (listener != null && failure != null && failure.pe() != myPe) {
            listener.peerFailed(Math.max(0, failure.pe()), failure.text());
        }
    }

    synchronized boolean allByLoopback() {
        return allByLoopback;
    }

    synchronized int steps() {
        return steps;
    }

    @Nullable
    String value(String key) {
        return values.get(key);
    }

    /**
     * Waits until that many steps are done, and returns false if the time runs out. A step that was done before a
     * failure still counts, so that all PEs get to read an error that PE 0 has published.
     *
     * @throws SetupException if start-up has failed
     */
    synchronized boolean await(int step, long nanos) throws InterruptedException {
        long start = System.nanoTime();
        while (steps < step) {
            if (failure != null) {
                throw refusal(failure.pe(), failure.text());
            }
            if (coordinatorLeft) {
                throw refusal(0, LEFT_EARLY);
            }
            long remaining = nanos - (System.nanoTime() - start);
            if (remaining <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, remaining);
        }
        return true;
    }

    private SetupException refusal(int pe, String how) {
        var refusal = new SetupException(pe == Message.NO_PE ? how : "PE " + pe + " failed: " + how);
        if (pe != Message.NO_PE && pe != myPe) {
            refusal.initCause(new PeerLost(pe));
        }
        return refusal;
    }
}
