package org.jmca.testkit.semantics;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import org.jmca.shmem.Received;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Status;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Threads;
import org.jmca.testkit.semantics.support.Type;

/** A team's messages. */
final class TaggedChecks {
    private static final int TAGS = 3;
    private static final int MESSAGES = 12;

    private TaggedChecks() {}

    /** Every size and type, between all kinds of span, with the receive posted before or after the send. */
    static void data(Pe pe) {
        for (int size : pe.sizes()) {
            exchange(pe, Pe.pick(pe.common, Type.ALL), size);
        }
    }

    private static <A> void exchange(Pe pe, Type<A> type, int size) {
        pe.buffers.reset();
        long seed = pe.common.nextLong();
        int length = size / type.width();
        int distance = pe.common.nextInt(pe.count);
        int to = pe.after(distance);
        int from = pe.after(-distance);
        Buffer<A> source = pe.sharedBuffer(type, type.values(seed, pe.me, length));
        Buffer<A> destination = pe.sharedBuffer(type, Buffer.blank(length));
        Status status = switch (pe.common.nextInt(3)) {
            case 0 -> pe.world.sendReceive(to, source.span(), from, destination.span(), size);
            case 1 -> {
                CompletableFuture<Status> posted = pe.world.receiveAsync(from, Team.ANY, destination.span());
                pe.world.sync();
                pe.world.send(to, size, source.span());
                source.spoil();
                yield posted.join();
            }
            default -> {
                CompletableFuture<Void> sent = pe.world.sendAsync(to, size, source.span());
                Expect.equal(pe.world.probe(from, size), new Status(from, size, length), "what a probe found");
                Status received = pe.world.receive(Team.ANY, size, destination.span());
                sent.join();
                yield received;
            }
        };
        Expect.equal(status, new Status(from, size, length), "a message's status");
        destination.expect(type.values(seed, from, length), "a message");
        pe.world.sync();
    }

    /** Random tags and wildcards pair up as in a sequential model, whether messages or receives come first. */
    static void matching(Pe pe) {
        try (Team reversed = pe.world.split(0, -pe.me)) {
            for (int round = 0; round < 4 * pe.scale; round++) {
                matchOnce(pe, round % 2 == 0 ? pe.world : reversed, pe.common.nextLong());
            }
        }
    }

    private static void matchOnce(Pe pe, Team team, long seed) {
        int from = Math.floorMod(team.rank() - 1, team.size());
        List<Letter> unmatched = letters(seed, from, pe.maxBytes() / 16);
        List<Runnable> checks = new ArrayList<>();
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        int sendAt = pe.common.nextInt(MESSAGES);
        for (int i = 0; i < MESSAGES; i++) {
            if (i == sendAt) {
                team.sync();
                for (Letter letter : letters(seed, team.rank(), pe.maxBytes() / 16)) {
                    sends.add(team.sendAsync((team.rank() + 1) % team.size(), letter.tag, Span.of(letter.contents)));
                }
                team.sync();
            }
            int tag = pe.own.nextInt(4) == 0 ? Team.ANY : Pe.pick(pe.own, unmatched).tag;
            Letter due = unmatched.stream()
                    .filter(letter -> tag == Team.ANY || letter.tag == tag)
                    .findFirst()
                    .orElseThrow();
            unmatched.remove(due);
            long[] room = new long[due.contents.length + pe.own.nextInt(3)];
            CompletableFuture<Status> posted =
                    team.receiveAsync(pe.own.nextBoolean() ? from : Team.ANY, tag, Span.of(room));
            checks.add(() -> {
                Expect.equal(posted.join(), new Status(from, due.tag, due.contents.length), "a matched message");
                Expect.equal(Span.of(room).slice(0, due.contents.length).toArray(), due.contents, "its contents");
            });
        }
        CompletableFuture.allOf(sends.toArray(CompletableFuture[]::new)).join();
        checks.forEach(Runnable::run);
        team.sync();
    }

    private static List<Letter> letters(long seed, int sender, int longest) {
        SplittableRandom random = new SplittableRandom(seed + sender);
        List<Letter> letters = new ArrayList<>();
        for (int i = 0; i < MESSAGES; i++) {
            letters.add(new Letter(
                    random.nextInt(TAGS),
                    random.longs(Pe.anySize(random, longest)).toArray()));
        }
        return letters;
    }

    /** Each thread has a tag of its own, and the main thread runs collectives meanwhile. */
    static void threads(Pe pe) throws Exception {
        Threads.run(4, thread -> {
            for (int round = 0; round < 5 * pe.scale; round++) {
                if (thread == 0) {
                    pe.world.sync();
                    continue;
                }
                int length = round * round * thread;
                var sent = pe.world.sendAsync(pe.after(1), thread, Span.of(Type.LONGS.values(round, pe.me, length)));
                Received<long[]> received = pe.world.receive(pe.after(-1), thread, long[].class);
                Expect.equal(received.value(), Type.LONGS.values(round, pe.after(-1), length), "a thread's message");
                sent.join();
            }
        });
    }

    /** Mistakes throw before anything is sent, and a receive that does not fit loses nothing. */
    static void mistakes(Pe pe) {
        Team world = pe.world;
        Span<int[]> three = Span.of(new int[] {1, 2, 3});
        Expect.throwing(IllegalArgumentException.class, "a negative tag", () -> world.send(0, -1, three));
        Expect.throwing(IllegalArgumentException.class, "sending ANY tag", () -> world.send(0, Team.ANY, three));
        Expect.throwing(IllegalArgumentException.class, "receiving tag -1", () -> world.receive(0, -1, three));
        Expect.throwing(IllegalArgumentException.class, "no array type", () -> world.receive(0, 0, String.class));
        Expect.throwing(IllegalArgumentException.class, "overlap", () -> world.sendReceive(0, three, 0, three, 0));
        for (int rank : new int[] {-1, pe.count}) {
            Expect.throwing(IndexOutOfBoundsException.class, "sending to " + rank, () -> world.send(rank, 0, three));
            Expect.throwing(IndexOutOfBoundsException.class, "probing " + rank, () -> world.probe(rank, 0));
        }
        Expect.throwing(IndexOutOfBoundsException.class, "sending to ANY", () -> world.send(Team.ANY, 0, three));
        world.send(Team.NONE, 4, three);
        Expect.equal(world.receive(Team.NONE, 4, three), new Status(Team.NONE, 4, 0), "a receive from NONE");

        int from = pe.after(-1);
        CompletableFuture<Status> tooShort = world.receiveAsync(from, 7, Span.of(new int[2]));
        world.sync();
        world.send(pe.after(1), 7, three);
        String why = Expect.throwing(CompletionException.class, "a short receive", tooShort::join);
        Expect.that(why.contains("3 ints") && why.contains("2 ints"), "the error shows both lengths: " + why);
        why = Expect.throwing(
                ShmemException.class, "a wrong type", () -> world.receive(from, 7, Span.of(new float[3])));
        Expect.that(why.contains("3 ints") && why.contains("3 floats"), "the error shows both types: " + why);
        Thread.currentThread().interrupt();
        Expect.throwing(ShmemException.class, "an interrupted receive", () -> world.receive(from, 8, three));
        Expect.that(Thread.interrupted(), "the interrupt flag stays set");
        Expect.equal(world.receive(from, 7, int[].class).value()[2], 3, "the message that stayed");
        world.sync();
        Expect.that(world.probe(Team.ANY, Team.ANY, Duration.ZERO).isEmpty(), "nothing else was sent");
    }

    /** Cancelling, callbacks that block, and the end of a team. */
    static void futures(Pe pe) throws Exception {
        Team team = pe.world.split(0, 0);
        CompletableFuture<Status> cancelled = team.receiveAsync(Team.ANY, 1, Span.of(new long[1]));
        Expect.that(!cancelled.complete(new Status(0, 0, 0)), "complete is refused");
        Expect.that(cancelled.cancel(false) && cancelled.isCancelled(), "an unmatched receive can be cancelled");

        CountDownLatch second = new CountDownLatch(1);
        var blocked = team.receiveAsync(Team.ANY, 1, Span.of(new long[1])).thenRun(() -> awaitQuietly(second));
        var unblocking = team.receiveAsync(Team.ANY, 2, Span.of(new long[1]));
        var _ = unblocking.thenRun(second::countDown);
        CompletableFuture<Status> unanswered = team.receiveAsync(Team.ANY, 3, Span.of(new long[1]));
        team.sync();
        team.send(pe.after(1), 1, Span.of(new long[1]));
        team.send(pe.after(1), 2, Span.of(new long[1]));
        blocked.get();
        Expect.that(!unblocking.cancel(false), "a matched receive cannot be cancelled");

        team.close();
        Expect.throwing(CompletionException.class, "a receive on a team that closed", unanswered::join);
        Expect.throwing(IllegalStateException.class, "a closed team", () -> team.send(0, 0, Span.of(new long[1])));
    }

    private static void awaitQuietly(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new CompletionException(e);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Two letters with equal contents are still two.
    private record Letter(int tag, long[] contents) {}
}
