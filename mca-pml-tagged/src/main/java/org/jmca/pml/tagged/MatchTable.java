package org.jmca.pml.tagged;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue for each combination of context, source and tag. Adding, finding and removing take
 * constant time and, with a few queues in use at once, allocate nothing. It is not thread-safe.
 */
final class MatchTable<T> {
    private static final int SPARE_QUEUES = 256;

    private @Nullable Queue<T>[] buckets = newBuckets(16);
    private int queues;
    private @Nullable Queue<T> spare;
    private int spares;

    /** An item's place in one queue. The item owns it, and uses it again and again. */
    static final class Link<T> {
        private final T item;
        private @Nullable Queue<T> queue;
        private @Nullable Link<T> previous;
        private @Nullable Link<T> next;

        Link(T item) {
            this.item = item;
        }

        boolean isQueued() {
            return queue != null;
        }
    }

    private static final class Queue<T> {
        long context;
        int source;
        int tag;

        @Nullable
        Link<T> first;

        @Nullable
        Link<T> last;

        /** The next queue in its bucket, or among the spares. */
        @Nullable
        Queue<T> next;
    }

    void add(Link<T> link, long context, int source, int tag) {
        Queue<T> found = find(context, source, tag);
        Queue<T> queue = found != null ? found : open(context, source, tag);
        link.queue = queue;
        link.previous = queue.last;
        if (queue.last == null) {
            queue.first = link;
        } else {
            queue.last.next = link;
        }
        queue.last = link;
    }

    /** Does nothing if the link is in no queue. */
    void remove(Link<T> link) {
        Queue<T> queue = link.queue;
        if (queue == null) {
            return;
        }
        if (link.previous == null) {
            queue.first = link.next;
        } else {
            link.previous.next = link.next;
        }
        if (link.next == null) {
            queue.last = link.previous;
        } else {
            link.next.previous = link.previous;
        }
        link.queue = null;
        link.previous = null;
        link.next = null;
        if (queue.first == null) {
            discard(queue);
        }
    }

    /** The oldest item that was added under exactly these three values. */
    @Nullable
    T first(long context, int source, int tag) {
        Queue<T> queue = queues == 0 ? null : find(context, source, tag);
        return queue == null || queue.first == null ? null : queue.first.item;
    }

    /** All items of a context, in no order. It visits every queue. */
    List<T> all(long context) {
        List<T> items = new ArrayList<>();
        for (int i = 0; queues > 0 && i < buckets.length; i++) {
            for (Queue<T> queue = buckets[i]; queue != null; queue = queue.next) {
                for (Link<T> link = queue.first; link != null && queue.context == context; link = link.next) {
                    items.add(link.item);
                }
            }
        }
        return items;
    }

    private @Nullable Queue<T> find(long context, int source, int tag) {
        Queue<T> queue = buckets[bucketOf(context, source, tag)];
        while (queue != null && (queue.tag != tag || queue.source != source || queue.context != context)) {
            queue = queue.next;
        }
        return queue;
    }

    private Queue<T> open(long context, int source, int tag) {
        if (queues == buckets.length) {
            grow();
        }
        Queue<T> queue = spare;
        if (queue == null) {
            queue = new Queue<>();
        } else {
            spare = queue.next;
            spares--;
        }
        queue.context = context;
        queue.source = source;
        queue.tag = tag;
        insert(queue);
        queues++;
        return queue;
    }

    private void insert(Queue<T> queue) {
        int bucket = bucketOf(queue.context, queue.source, queue.tag);
        queue.next = buckets[bucket];
        buckets[bucket] = queue;
    }

    @SuppressWarnings("ReferenceEquality")
    private void discard(Queue<T> queue) {
        int bucket = bucketOf(queue.context, queue.source, queue.tag);
        Queue<T> before = null;
        for (Queue<T> other = buckets[bucket]; other != null && other != queue; other = other.next) {
            before = other;
        }
        if (before == null) {
            buckets[bucket] = queue.next;
        } else {
            before.next = queue.next;
        }
        queues--;
        if (spares < SPARE_QUEUES) {
            queue.next = spare;
            spare = queue;
            spares++;
        }
    }

    private void grow() {
        @Nullable Queue<T>[] old = buckets;
        buckets = newBuckets(2 * old.length);
        for (Queue<T> queue : old) {
            while (queue != null) {
                Queue<T> next = queue.next;
                insert(queue);
                queue = next;
            }
        }
    }

    /** Fibonacci hashing, whose high bits depend on every bit of the key. */
    private int bucketOf(long context, int source, int tag) {
        long golden = 0x9E3779B97F4A7C15L;
        long key = context * golden + ((long) source << Integer.SIZE) + tag;
        return (int) ((key * golden) >>> (Long.numberOfLeadingZeros(buckets.length) + 1));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static <T> @Nullable Queue<T>[] newBuckets(int count) {
        return new Queue[count];
    }
}
