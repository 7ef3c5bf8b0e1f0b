package org.jmca.testkit.semantics;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.jmca.shmem.Codec;
import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Mailbox;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/**
 * Random programs on mailboxes, against a sequential model. An item is a key, which decides its target, its contents and
 * the items that its handler sends. So each member can work out alone what it must be given in a round.
 */
final class MailboxPrograms {
    /** A key's low bits count the generations that follow it. */
    private static final int GENERATIONS = 7;

    /** The width that stands for a mailbox with a codec. */
    private static final int ENCODED = 0;

    private final Pe pe;
    private final Team team;
    private final Sender sender;
    private final Runnable poll;
    private final Runnable finish;
    private final Runnable close;
    private final Thread thread = Thread.currentThread();
    private LongStream.Builder handled = LongStream.builder();
    private boolean inHandler;

    private interface Sender {
        void send(int rank, long key);
    }

    private record Item(int source, long key) {}

    private MailboxPrograms(Pe pe, Team team, int width) {
        this.pe = pe;
        this.team = team;
        if (width == ENCODED) {
            Mailbox<byte[]> mailbox = team.mailbox(Codec.of(bytes -> bytes, bytes -> bytes), (_, source, bytes) -> {
                long key = ByteBuffer.wrap(bytes).getLong();
                Expect.that(Arrays.equals(bytes, bytesOf(key)), "an item of " + bytes.length + " bytes is intact");
                handle(source, key);
            });
            sender = (rank, key) -> mailbox.send(rank, bytesOf(key));
            poll = mailbox::poll;
            finish = mailbox::finish;
            close = mailbox::close;
        } else {
            LongMailbox mailbox = team.longMailbox(width, (_, source, item) -> {
                Expect.equal(item, wordsOf(item[0], width), "an item");
                handle(source, item[0]);
            });
            sender = (rank, key) -> send(mailbox, rank, wordsOf(key, width));
            poll = mailbox::poll;
            finish = mailbox::finish;
            close = mailbox::close;
        }
    }

    /** Rounds on several open mailboxes, of the world and of its halves, with nothing else between them. */
    static void run(Pe pe) {
        try (Team half = pe.world.split(pe.me % 2, -pe.me)) {
            List<MailboxPrograms> programs = new ArrayList<>();
            for (int width : List.of(1, 2, pe.common.nextInt(3, 40), ENCODED)) {
                programs.add(new MailboxPrograms(pe, pe.world, width));
            }
            programs.add(new MailboxPrograms(pe, half, Pe.pick(pe.common, List.of(1, 2, ENCODED))));
            for (int turn = 0; turn < programs.size() + pe.scale; turn++) {
                MailboxPrograms program = turn < programs.size() ? programs.get(turn) : Pe.pick(pe.common, programs);
                for (int rounds = pe.common.nextInt(1, 3); rounds > 0; rounds--) {
                    program.round(pe.common.nextLong());
                }
            }
            programs.forEach(program -> program.close.run());
        }
    }

    private void round(long seed) {
        for (long key : firstKeys(seed, team.rank())) {
            sender.send(targetOf(key), key);
            if (pe.own.nextInt(50) == 0) {
                poll.run();
            }
        }
        finish.run();
        Expect.equal(handled.build().sorted().toArray(), model(seed), "the items of a round, sorted,");
        handled = LongStream.builder();
    }

    private void handle(int source, long key) {
        Expect.that(!inHandler, "a handler does not run inside itself");
        Expect.equal(Thread.currentThread(), thread, "a handler's thread");
        inHandler = true;
        handled.add(key + source);
        for (long child : childrenOf(key)) {
            sender.send(targetOf(child), child);
        }
        inHandler = false;
    }

    /** Runs the whole round on one queue, and returns what this member is given. */
    private long[] model(long seed) {
        Queue<Item> items = new ArrayDeque<>();
        for (int rank = 0; rank < team.size(); rank++) {
            for (long key : firstKeys(seed, rank)) {
                items.add(new Item(rank, key));
            }
        }
        LongStream.Builder mine = LongStream.builder();
        for (Item item; (item = items.poll()) != null; ) {
            int target = targetOf(item.key);
            if (target == team.rank()) {
                mine.add(item.key + item.source);
            }
            for (long child : childrenOf(item.key)) {
                items.add(new Item(target, child));
            }
        }
        return mine.build().sorted().toArray();
    }

    /** Some members send nothing. */
    private long[] firstKeys(long seed, int rank) {
        SplittableRandom random = new SplittableRandom(seed + rank);
        return random.longs(Pe.anySize(random, 200 * pe.scale)).toArray();
    }

    private static long[] childrenOf(long key) {
        SplittableRandom random = new SplittableRandom(key);
        long generations = key & GENERATIONS;
        return random.longs(generations == 0 ? 0 : random.nextInt(3))
                .map(child -> (child & ~GENERATIONS) | (generations - 1))
                .toArray();
    }

    /** A quarter of the items all go to rank 0. */
    private int targetOf(long key) {
        return key >>> 62 == 0 ? 0 : Math.floorMod(key >> 8, team.size());
    }

    private static long[] wordsOf(long key, int width) {
        long[] words = new long[width];
        Arrays.setAll(words, i -> key * (i + 1));
        return words;
    }

    /** One item in 256 may be longer than a batch. */
    private static byte[] bytesOf(long key) {
        SplittableRandom random = new SplittableRandom(~key);
        byte[] bytes = new byte[Long.BYTES + random.nextInt(random.nextInt(256) == 0 ? 100_000 : 30)];
        random.nextBytes(bytes);
        return ByteBuffer.wrap(bytes).putLong(key).array();
    }

    private void send(LongMailbox mailbox, int rank, long[] item) {
        switch (pe.own.nextBoolean() ? item.length : 0) {
            case 1 -> mailbox.send(rank, item[0]);
            case 2 -> mailbox.send(rank, item[0], item[1]);
            default -> mailbox.send(rank, item);
        }
    }
}
