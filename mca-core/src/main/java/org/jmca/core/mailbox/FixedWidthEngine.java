package org.jmca.core.mailbox;

/** A mailbox whose items are a fixed number of longs. Nothing is allocated for an item or a batch. */
public final class FixedWidthEngine extends MailboxEngine {
    private final int width;
    private final boolean hasHeaders;
    private final Handler handler;
    private final long[] item;

    /** Takes an item, in an array that is reused. */
    public interface Handler {
        void handle(int source, long[] item);
    }

    FixedWidthEngine(TeamMailboxes team, int width, Handler handler) {
        super(team, team.routing.hasRelays() ? width + 1 : width);
        this.width = width;
        this.hasHeaders = team.routing.hasRelays();
        this.handler = handler;
        this.item = new long[width];
    }

    public void send(int rank, long a) {
        checkWidth(1);
        try {
            Outbox outbox = outboxFor(rank);
            int at = beginRecord(outbox, rank);
            outbox.words[at] = a;
            endRecord(outbox, at + 1);
        } catch (Error e) {
            sender = null;
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    public void send(int rank, long a, long b) {
        checkWidth(2);
        try {
            Outbox outbox = outboxFor(rank);
            int at = beginRecord(outbox, rank);
            outbox.words[at] = a;
            outbox.words[at + 1] = b;
            endRecord(outbox, at + 2);
        } catch (Error e) {
            sender = null;
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    public void send(int rank, long[] words) {
        checkWidth(checkItem(words).length);
        try {
            Outbox outbox = outboxFor(rank);
            int at = beginRecord(outbox, rank);
            System.arraycopy(words, 0, outbox.words, at, words.length);
            endRecord(outbox, at + words.length);
        } catch (Error e) {
            sender = null;
            job.cutShortBy = e;
            throw job.cutShort();
        }
    }

    @Override
    void handle(Batch batch) {
        long[] words = batch.words;
        int end = batch.length;
        int from = batch.from;
        if (width == 1 && !hasHeaders) {
            // The JIT unrolls this loop, and takes its checks out, which it does not for a stride that it cannot know.
            for (int at = 0; at < end; at++) {
                item[0] = words[at];
                handler.handle(from, item);
            }
            return;
        }
        for (int at = 0; at < end; at += width) {
            int source = hasHeaders ? Batch.rankIn(words[at++]) : from;
            copyItem(words, at);
            handler.handle(source, item);
        }
    }

    @Override
    int recordWords(long header) {
        return width + 1;
    }

    /** For a word or two, a call of arraycopy costs several times as much as the stores. */
    private void copyItem(long[] words, int at) {
        if (width <= 2) {
            item[0] = words[at];
            item[width - 1] = words[at + width - 1];
        } else {
            System.arraycopy(words, at, item, 0, width);
        }
    }

    /** Returns the item's place. An open batch always has room, since its capacity is a whole number of records. */
    private int beginRecord(Outbox outbox, int rank) {
        int at = outbox.length;
        if (hasHeaders) {
            outbox.words[at++] = Batch.header(0, rankInHeader(outbox, rank));
        }
        return at;
    }

    private void checkWidth(int given) {
        if (given != width) {
            throw new IllegalArgumentException(
                    "an item of " + this + " has the width " + width + ", but this one has " + given + " longs");
        }
    }
}
