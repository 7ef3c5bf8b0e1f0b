package org.jmca.testkit.semantics;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jmca.shmem.IntArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteInts;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Span;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Atomics: each form against a model, and many PEs on one word. */
final class AtomicChecks {
    private AtomicChecks() {}

    private enum Form {
        ADD,
        AND,
        OR,
        XOR,
        SET,
        GET_AND_ADD,
        GET_AND_AND,
        GET_AND_OR,
        GET_AND_XOR,
        GET_AND_SET,
        GET,
        EXCHANGE_THAT_MATCHES,
        EXCHANGE_THAT_FAILS;

        long apply(long old, long value) {
            return switch (this) {
                case ADD, GET_AND_ADD -> old + value;
                case AND, GET_AND_AND -> old & value;
                case OR, GET_AND_OR -> old | value;
                case XOR, GET_AND_XOR -> old ^ value;
                case SET, GET_AND_SET, EXCHANGE_THAT_MATCHES -> value;
                case GET, EXCHANGE_THAT_FAILS -> old;
            };
        }
    }

    /** Each PE has one element on every PE. Its neighbours in memory belong to others, who use them meanwhile. */
    static void forms(Pe pe) {
        LongArray longs = pe.shmem.allocateLongs(pe.count);
        IntArray ints = pe.shmem.allocateInts(pe.count);
        for (int distance = 0; distance < pe.count; distance++) {
            RemoteLongs remoteLongs = longs.on(pe.after(distance));
            RemoteInts remoteInts = ints.on(pe.after(distance));
            long model = 0;
            List<Form> forms = List.of(Form.values());
            for (int i = 0; i < forms.size() * (1 + pe.scale); i++) {
                Form form = i < forms.size() ? forms.get(i) : Pe.pick(pe.own, forms);
                long value = pe.own.nextLong();
                String what = "what " + form + " found on PE " + pe.after(distance);
                Expect.equal(onLong(form, remoteLongs, pe.me, model, value), model, what + " in a long");
                Expect.equal(
                        onInt(form, remoteInts, pe.me, (int) model, (int) value), (int) model, what + " in an int");
                model = form.apply(model, value);
                pe.shmem.fence();
            }
            pe.shmem.quiet();
            Expect.equal(remoteLongs.get(pe.me), model, "the long in the end");
            Expect.equal(remoteInts.get(pe.me), (int) model, "the int in the end");
        }
        ints.free();
        longs.free();
    }

    /** Returns the old value; for the forms that fetch none, the one that is expected. */
    private static long onLong(Form form, RemoteLongs remote, int index, long old, long value) {
        long found = old;
        switch (form) {
            case ADD -> remote.add(index, value);
            case AND -> remote.and(index, value);
            case OR -> remote.or(index, value);
            case XOR -> remote.xor(index, value);
            case SET -> remote.setAtomic(index, value);
            case GET_AND_ADD -> found = remote.getAndAdd(index, value);
            case GET_AND_AND -> found = remote.getAndAnd(index, value);
            case GET_AND_OR -> found = remote.getAndOr(index, value);
            case GET_AND_XOR -> found = remote.getAndXor(index, value);
            case GET_AND_SET -> found = remote.getAndSet(index, value);
            case GET -> found = remote.getAtomic(index);
            case EXCHANGE_THAT_MATCHES -> found = remote.compareAndExchange(index, old, value);
            case EXCHANGE_THAT_FAILS -> found = remote.compareAndExchange(index, old ^ Long.MIN_VALUE, value);
        }
        return found;
    }

    private static int onInt(Form form, RemoteInts remote, int index, int old, int value) {
        int found = old;
        switch (form) {
            case ADD -> remote.add(index, value);
            case AND -> remote.and(index, value);
            case OR -> remote.or(index, value);
            case XOR -> remote.xor(index, value);
            case SET -> remote.setAtomic(index, value);
            case GET_AND_ADD -> found = remote.getAndAdd(index, value);
            case GET_AND_AND -> found = remote.getAndAnd(index, value);
            case GET_AND_OR -> found = remote.getAndOr(index, value);
            case GET_AND_XOR -> found = remote.getAndXor(index, value);
            case GET_AND_SET -> found = remote.getAndSet(index, value);
            case GET -> found = remote.getAtomic(index);
            case EXCHANGE_THAT_MATCHES -> found = remote.compareAndExchange(index, old, value);
            case EXCHANGE_THAT_FAILS -> found = remote.compareAndExchange(index, old ^ Integer.MIN_VALUE, value);
        }
        return found;
    }

    /** The owner, its neighbours and far PEs update the same words at once, for as long as the slowest takes. */
    static void counter(Pe pe) {
        LongArray longs = pe.shmem.allocateLongs(4);
        IntArray ints = pe.shmem.allocateInts(1);
        int owner = pe.common.nextInt(pe.count);
        RemoteLongs words = longs.on(owner);
        long[] tickets = new long[30 * pe.scale];
        long added = 0;
        long mixed = 0;
        int round = 0;
        for (boolean allDone = false; !allDone; round++) {
            if (round < tickets.length) {
                tickets[round] = words.getAndAdd(0, 1);
            } else if (round == tickets.length) {
                words.add(3, 1);
            } else {
                allDone = words.getAtomic(3) == pe.count;
                Thread.yield();
            }
            long bits = pe.own.nextLong();
            words.add(1, 2);
            words.xor(2, bits);
            ints.on(owner).add(0, 3);
            added += 2;
            mixed ^= bits;
            long seen = words.getAtomic(1);
            added += words.compareAndExchange(1, seen, seen + 1) == seen ? 1 : 0;
        }
        pe.shmem.barrier();
        long[] all = new long[tickets.length * pe.count];
        pe.world.allGather(Span.of(all), Span.of(tickets));
        Arrays.sort(all);
        Expect.equal(all, LongStream.range(0, all.length).toArray(), "the tickets");

        Expect.equal(words.getAtomic(1), pe.world.allReduce(added, Op.SUM), "the sum");
        Expect.equal(words.getAtomic(2), pe.world.allReduce(mixed, Op.XOR), "the xor");
        Expect.equal(ints.on(owner).getAtomic(0), (int) (3 * pe.world.allReduce(round, Op.SUM)), "the int sum");
        ints.free();
        longs.free();
    }
}
