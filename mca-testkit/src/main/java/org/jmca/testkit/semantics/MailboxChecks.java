package org.jmca.testkit.semantics;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.jmca.shmem.Codec;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Mailbox;
import org.jmca.shmem.Op;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Status;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** The rules of mailboxes. After each mistake here, the mailbox and the job go on. */
final class MailboxChecks {
    private static final LongMailbox.Handler NO_ITEMS = (_, _, _) -> Expect.that(false, "no item arrives");

    private MailboxChecks() {}

    static void rules(Pe pe) throws Exception {
        badArguments(pe);
        otherThreads(pe);
        unfinishedSends(pe);
        insideHandlers(pe);
        pollingAlone(pe);
        besideMessages(pe);
        if (pe.count > 1) {
            mismatches(pe);
        }
    }

    @SuppressWarnings("NullAway") // It passes null on purpose.
    private static void badArguments(Pe pe) {
        for (int width : List.of(0, -1, Integer.MAX_VALUE)) {
            Expect.throwing(IllegalArgumentException.class, "a bad width", () -> pe.world.longMailbox(width, NO_ITEMS));
        }
        List<String> words = new ArrayList<>();
        try (LongMailbox triples = pe.world.longMailbox(3, NO_ITEMS);
                Mailbox<String> texts = pe.world.mailbox(Codec.strings(), (_, _, word) -> words.add(word))) {
            Map.of(-1, "no rank -1", pe.count, "no rank " + pe.count, Team.ANY, "Team.ANY", Team.NONE, "Team.NONE")
                    .forEach((rank, text) -> Expect.allThrow(
                            IndexOutOfBoundsException.class,
                            text,
                            List.of(() -> triples.send(rank, new long[3]), () -> texts.send(rank, "lost"))));
            Expect.allThrow(
                    NullPointerException.class,
                    "of the world cannot be null",
                    List.of(() -> triples.send(0, null), () -> texts.send(0, null)));
            Expect.throwing(IllegalArgumentException.class, "one long of three", () -> triples.send(0, 1));
            Expect.throwing(IllegalArgumentException.class, "two longs of three", () -> triples.send(0, 1, 2));
            Expect.throwing(IllegalArgumentException.class, "four longs of three", () -> triples.send(0, new long[4]));
            Expect.throwing(IllegalArgumentException.class, "a codec's refusal", () -> texts.send(0, "\ud800"));
            pe.world.sync(); // Nothing has been sent, so nothing is unfinished.
            triples.finish();
            texts.send(pe.after(1), "");
            texts.finish();
            Expect.equal(words, List.of(""), "what arrived");
        }
    }

    private static void otherThreads(Pe pe) throws Exception {
        LongMailbox mailbox = pe.world.longMailbox(1, (_, _, _) -> {});
        mailbox.send(0, 1);
        FutureTask<Boolean> stranger = new FutureTask<>(
                () -> refused("belongs to", () -> mailbox.send(0, 1), mailbox::poll, mailbox::finish, mailbox::close),
                true);
        Thread thread = Thread.ofPlatform().start(stranger);
        stranger.get();
        thread.join();
        mailbox.finish();
        mailbox.close();
        mailbox.close();
        refused("is closed", () -> mailbox.send(0, 1), mailbox::poll, mailbox::finish);
    }

    private static void unfinishedSends(Pe pe) {
        LongArray array = pe.shmem.allocateLongs(1);
        long[] sum = {0};
        try (Team team = pe.world.split(0, 0);
                LongMailbox other = pe.world.longMailbox(1, NO_ITEMS);
                LongMailbox mailbox = team.longMailbox(1, (_, _, item) -> sum[0] += item[0])) {
            mailbox.send(pe.after(1), 7);
            refused(
                    "unfinished sends",
                    pe.shmem::barrier,
                    () -> team.allReduce(1, Op.SUM),
                    () -> pe.world.allReduceAsync(array, array, Op.SUM).join(),
                    () -> pe.world.split(0, 0),
                    () -> pe.world.longMailbox(1, NO_ITEMS),
                    () -> pe.shmem.allocateLongs(1),
                    array::free,
                    () -> other.send(0, 1),
                    other::finish,
                    mailbox::close,
                    team::close);
            other.poll();
            mailbox.finish();
            other.finish();
        }
        Expect.equal(sum[0], 7, "the sum of the items");
        array.free();
    }

    private static void insideHandlers(Pe pe) {
        LongArray handled = pe.shmem.allocateLongs(1);
        try (LongMailbox other = pe.world.longMailbox(1, NO_ITEMS);
                LongMailbox mailbox = pe.world.longMailbox(1, (self, source, _) -> {
                    refused("handler", self::poll, self::finish, self::close, other::poll, () -> other.send(0, 1));
                    refused("handler", pe.world::sync);
                    long _ = handled.on(source).getAndAdd(0, 1);
                })) {
            for (int rank = 0; pe.me == 0 && rank < pe.count; rank++) {
                mailbox.send(rank, 0);
            }
            mailbox.finish();
        }
        Expect.equal(handled.get(0), pe.me == 0 ? pe.count : 0, "the number of handlers that have run");
        handled.free();
    }

    /** A token goes round the ring twice, while the members that still wait for it only poll. */
    private static void pollingAlone(Pe pe) {
        int[] visits = {0};
        try (LongMailbox mailbox = pe.world.longMailbox(1, (self, _, hops) -> {
            visits[0]++;
            if (hops[0] > 1) {
                self.send(pe.after(1), hops[0] - 1);
            }
        })) {
            if (pe.me == 0) {
                mailbox.send(pe.after(1), 2L * pe.count);
            }
            while (visits[0] < 2) {
                mailbox.poll();
                Thread.yield();
            }
            mailbox.finish();
        }
        Expect.equal(visits[0], 2, "the token's visits");
    }

    private static void besideMessages(Pe pe) {
        long[] letter = new long[1];
        long[] items = {0};
        int count = pe.maxBytes() / Long.BYTES;
        try (Team team = pe.world.split(0, 0);
                LongMailbox mailbox = team.longMailbox(1, (_, _, _) -> items[0]++)) {
            var received = team.receiveAsync(Team.ANY, Team.ANY, Span.of(letter));
            for (int i = 0; i < count; i++) {
                mailbox.send(pe.after(1), i);
            }
            team.send(pe.after(1), 5, Span.of(new long[] {-1}));
            mailbox.finish();
            Expect.equal(received.join(), new Status(pe.after(-1), 5, 1), "what a receive of anything took");
            Expect.that(team.probe(Team.ANY, Team.ANY, Duration.ZERO).isEmpty(), "no other message waits");
        }
        Expect.equal(letter[0], -1, "the message");
        Expect.equal(items[0], count, "the number of items");
    }

    private static void mismatches(Pe pe) {
        mismatched("longMailbox(width 2)", () -> pe.world.longMailbox(pe.me == 0 ? 2 : 1, NO_ITEMS));
        long[] items = {0};
        try (LongMailbox first = pe.world.longMailbox(1, (_, _, _) -> items[0]++);
                LongMailbox second = pe.world.longMailbox(1, NO_ITEMS)) {
            if (pe.me == 0) {
                first.send(1, 0);
            }
            mismatched("finish() of mailbox", pe.me == 0 ? first::finish : pe.world::sync);
            mismatched("finish() of mailbox", pe.me == 0 ? first::finish : second::finish);
            first.finish();
        }
        Expect.equal(items[0], pe.me == 1 ? 1 : 0, "the number of items");
    }

    private static void mismatched(String text, Expect.Action call) {
        Expect.allThrow(ShmemException.class, text, List.of(call));
    }

    private static void refused(String text, Expect.Action... calls) {
        Expect.allThrow(IllegalStateException.class, text, List.of(calls));
    }
}
