package org.jmca.testkit.semantics;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.jmca.shmem.DoubleArray;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Remote;
import org.jmca.shmem.RemoteDoubles;
import org.jmca.shmem.RemoteFloats;
import org.jmca.shmem.Span;
import org.jmca.shmem.SymmetricArray;
import org.jmca.testkit.semantics.support.Buffer;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;
import org.jmca.testkit.semantics.support.Type;

/** Floating-point atomics and atomics on runs: random programs against a model, and all PEs on the same elements. */
final class BulkAtomicChecks {
    static final List<Type<?>> TYPES = List.of(Type.INTS, Type.LONGS, Type.FLOATS, Type.DOUBLES);

    private enum Form {
        ACCUMULATE,
        GET_AND_ACCUMULATE,
        GET_AND_ACCUMULATE_IN_PLACE,
        GET_AND_SET,
        COMPARE_AND_EXCHANGE,
        SINGLE_ELEMENTS
    }

    private BulkAtomicChecks() {}

    /** The most elements in one call. An adapter may take a round trip for each of 8 bytes, so those are fewer. */
    static int longestRun(Pe pe, Type<?> type) {
        return pe.maxBytes() / (type.width() == Long.BYTES ? 512 : 8);
    }

    /** Each PE has a part of every copy to itself. */
    static void runs(Pe pe) {
        TYPES.forEach(type -> runs(pe, type));
    }

    private static <A> void runs(Pe pe, Type<A> type) {
        int length = longestRun(pe, type);
        SymmetricArray<A> array = type.allocate(pe.shmem, length * pe.count);
        for (int distance = 0; distance < pe.count; distance++) {
            Program<A> program = new Program<>(pe, type, array.on(pe.after(distance)), length);
            Form[] forms = Form.values();
            for (int round = 0; round < Math.ceilDiv(pe.scale, 4); round++) {
                int first = pe.own.nextInt(forms.length);
                for (int i = 0; i < forms.length; i++) {
                    program.step(forms[(first + i) % forms.length]);
                    pe.shmem.fence();
                    if (i % 2 == 1) {
                        program.complete();
                    }
                }
            }
            program.expectModel();
        }
        array.free();
    }

    /** One PE's calls on its part of one copy, and what that part must hold. */
    private static final class Program<A> {
        private final Pe pe;
        private final Type<A> type;
        private final Remote<A> remote;
        private final long start;
        private final long[] model;
        private final List<Runnable> dueAtQuiet = new ArrayList<>();

        Program(Pe pe, Type<A> type, Remote<A> remote, int length) {
            this.pe = pe;
            this.type = type;
            this.remote = remote;
            this.start = (long) pe.me * length;
            this.model = new long[length];
        }

        void step(Form form) {
            int count = pe.own.nextInt(4) == 0 ? model.length : Pe.anySize(pe.own, model.length);
            int at = pe.own.nextInt(model.length - count + 1);
            Op op = Pe.pick(pe.own, type.ops());
            long[] old = Arrays.copyOfRange(model, at, at + count);
            long[] operands = type.operands(op, pe.own.nextLong(), 0, count);
            switch (form) {
                case ACCUMULATE -> {
                    Buffer<A> source = pe.buffer(type, operands);
                    remote.accumulate(start + at, source.span(), op);
                    source.spoil();
                    combine(op, at, operands);
                }
                case GET_AND_ACCUMULATE -> {
                    remote.getAndAccumulateAsync(
                            start + at, shared(operands), op, previous(form, Buffer.blank(count), old));
                    combine(op, at, operands);
                }
                case GET_AND_ACCUMULATE_IN_PLACE -> {
                    Span<A> both = previous(form, operands, old);
                    remote.getAndAccumulateAsync(start + at, both, op, both);
                    combine(op, at, operands);
                }
                case GET_AND_SET -> {
                    remote.getAndSetAsync(start + at, shared(operands), previous(form, Buffer.blank(count), old));
                    System.arraycopy(operands, 0, model, at, count);
                }
                case COMPARE_AND_EXCHANGE -> compareAndExchange(at, old, operands);
                case SINGLE_ELEMENTS -> singleElement(pe.own.nextInt(model.length));
            }
        }

        void complete() {
            pe.shmem.quiet();
            dueAtQuiet.forEach(Runnable::run);
            dueAtQuiet.clear();
            pe.buffers.reset();
        }

        void expectModel() {
            Buffer<A> found = pe.buffer(type, Buffer.blank(model.length));
            remote.get(start, found.span());
            found.expect(model, remote + " in the end");
            pe.buffers.reset();
        }

        /** A flipped sign bit must not match, even where it turns 0.0 into -0.0. */
        private void compareAndExchange(int at, long[] old, long[] values) {
            long[] expected = old.clone();
            for (int i = 0; i < old.length; i++) {
                if (pe.own.nextBoolean()) {
                    model[at + i] = values[i];
                } else {
                    expected[i] = withSignFlipped(old[i]);
                }
            }
            Span<A> previous = previous(Form.COMPARE_AND_EXCHANGE, Buffer.blank(old.length), old);
            remote.compareAndExchangeAsync(start + at, shared(expected), shared(values), previous);
        }

        /** Sets an element, and takes it through 1.5, 4, 4.25, -0.0 and 7. Ints and longs have a check of their own. */
        private void singleElement(int at) {
            long index = start + at;
            double[] found;
            if (remote instanceof RemoteDoubles doubles) {
                doubles.setAtomic(index, 1.5);
                pe.shmem.fence();
                doubles.add(index, 2.5);
                pe.shmem.fence();
                found = new double[] {
                    doubles.getAndAdd(index, 0.25),
                    doubles.getAndSet(index, -0.0),
                    doubles.compareAndExchange(index, 0.0, 9),
                    doubles.compareAndExchange(index, -0.0, 7),
                    doubles.getAtomic(index)
                };
            } else if (remote instanceof RemoteFloats floats) {
                floats.setAtomic(index, 1.5f);
                pe.shmem.fence();
                floats.add(index, 2.5f);
                pe.shmem.fence();
                found = new double[] {
                    floats.getAndAdd(index, 0.25f),
                    floats.getAndSet(index, -0.0f),
                    floats.compareAndExchange(index, 0.0f, 9),
                    floats.compareAndExchange(index, -0.0f, 7),
                    floats.getAtomic(index)
                };
            } else {
                return;
            }
            Expect.equal(Arrays.toString(found), "[4.0, 4.25, -0.0, -0.0, 7.0]", "what atomics found in " + remote);
            model[at] = type.bitsOf(7);
        }

        private void combine(Op op, int at, long[] operands) {
            for (int i = 0; i < operands.length; i++) {
                model[at + i] = type.combine(op, model[at + i], operands[i]);
            }
        }

        private long withSignFlipped(long bits) {
            return type.narrow(bits ^ (1L << (8 * type.width() - 1)));
        }

        private Span<A> shared(long[] bits) {
            return pe.sharedBuffer(type, bits).span();
        }

        private Span<A> previous(Form form, long[] contents, long[] old) {
            Buffer<A> buffer = pe.sharedBuffer(type, contents);
            dueAtQuiet.add(() -> buffer.expect(old, "what " + form + " found in " + remote));
            return buffer.span();
        }
    }

    /** The owner, its neighbours and far PEs add to the same elements at once, in every way that there is. */
    static void sums(Pe pe) {
        int rounds = 4 * pe.scale;
        int owner = pe.common.nextInt(pe.count);
        DoubleArray doubles = pe.shmem.allocateDoubles(2);
        LongArray longs = pe.shmem.allocateLongs(2);
        long[] indices = {2L * owner, 2L * owner + 1, 2L * owner, 2L * owner + 1};
        long[] tickets = new long[2 * rounds];
        pe.shmem.barrier();
        for (int round = 0; round < rounds; round++) {
            doubles.on(owner).add(0, 0.5);
            doubles.on(owner).accumulate(0, Span.of(new double[] {1, 1.5}), Op.SUM);
            doubles.global().accumulate(Span.of(indices), Span.of(new double[] {2, 2, 0.25, 0.25}), Op.SUM);
            longs.on(owner)
                    .getAndAccumulateAsync(
                            0, Span.of(new long[] {1}), Op.SUM, Span.of(tickets).slice(round, 1));
            tickets[rounds + round] = longs.on(owner).getAndAdd(0, 1);
            longs.on(owner).add(1, 1);
            longs.global().accumulate(Span.of(indices), Span.of(new long[] {0, 2, 0, 3}), Op.SUM);
        }
        pe.shmem.barrier();
        long[] all = pe.world.concat(Span.of(tickets)).array();
        Arrays.sort(all);
        Expect.equal(all, LongStream.range(0, all.length).toArray(), "the tickets");
        Expect.equal(longs.on(owner).getAtomic(1), 6L * rounds * pe.count, "the sum of longs");
        for (int i = 0; i < 2; i++) {
            Expect.equal(doubles.on(owner).getAtomic(i), 3.75 * rounds * pe.count, "sum " + i + " of doubles");
        }
        longs.free();
        doubles.free();
    }
}
