package org.jmca.core.mailbox;

import org.jmca.core.lifecycle.Lifecycle;
import org.jspecify.annotations.Nullable;

/** Works off one mailbox's inbox, on the mailbox's thread: it relays some batches, and hands the rest to the handler. */
final class Dispatcher {
    private final MailboxEngine mailbox;
    private final Inbox inbox;
    private final Outboxes outboxes;
    private final Lifecycle lifecycle;
    private boolean inHandler;
    private @Nullable Throwable handlerFailure;

    Dispatcher(MailboxEngine mailbox, Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
        this.mailbox = mailbox;
        this.inbox = mailbox.inbox;
        this.outboxes = mailbox.outboxes;
    }

    /** Takes the batches that are there now and no later ones, so that a flood cannot keep it. Says if it did anything. */
    boolean serve(int round) {
        boolean worked = outboxes.ship();
        inbox.returnCredit();
        Batch batch;
        for (int left = inbox.countToRelay();
                left > 0 && outboxes.haveRoomToRelay() && (batch = inbox.nextToRelay(round)) != null;
                left--) {
            relay(batch);
            release(batch);
            worked = true;
        }
        for (int left = inbox.countToHandle(); left > 0 && (batch = inbox.nextToHandle(round)) != null; left--) {
            runHandler(batch);
            release(batch);
            worked = true;
        }
        if (worked && inbox.countToHandle() + inbox.countToRelay() > 0) {
            mailbox.alert(); // A handler's send may have cleared the alert for these.
        }
        return worked;
    }

    boolean isInHandler() {
        return inHandler;
    }

    /** Throws what the handler has thrown, if it has. */
    void throwHandlerFailure() {
        if (handlerFailure instanceof RuntimeException exception) {
            throw exception;
        }
        if (handlerFailure instanceof Error error) {
            throw error;
        }
    }

    private void release(Batch batch) {
        inbox.consumed(batch);
        inbox.returnCredit();
        boolean _ = outboxes.ship();
    }

    private void relay(Batch batch) {
        long[] words = batch.words;
        for (int at = 0; at < batch.length; ) {
            int length = mailbox.recordWords(words[at]);
            Outbox outbox = outboxes.towards(Batch.rankIn(words[at]));
            words[at] = Batch.header(Batch.bytesIn(words[at]), batch.from);
            outbox.add(words, at, length, batch.round);
            at += length;
        }
    }

    private void runHandler(Batch batch) {
        mailbox.owner.inHandler = true;
        inHandler = true;
        try (var _ = mailbox.job.profiler().handling()) {
            mailbox.handle(batch);
        } catch (Throwable thrown) {
            handlerFailure = thrown;
            lifecycle.callbackThrew(mailbox.culprit() + " of " + mailbox, thrown);
            throw thrown;
        } finally {
            mailbox.owner.inHandler = false;
            inHandler = false;
        }
    }
}
