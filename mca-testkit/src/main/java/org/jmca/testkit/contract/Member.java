package org.jmca.testkit.contract;

import static org.testng.Assert.assertTrue;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.Progress;

/** One PE's end of a group under test, driven as core drives it. */
final class Member implements AutoCloseable {
    /** Far from the ids that core gives to the world's own groups. */
    private static final long FIRST_ID = 0x7e57L << 48;

    final Group group;

    final int index;
    final int size;
    private final Pe<Collectives> pe;

    /** Each group of a job needs another number. */
    Member(Pe<Collectives> pe, int number, List<Integer> pes) {
        assertTrue(pe.module.serves(pes), "it serves " + pes + "; override job() so that it can");
        this.pe = pe;

        this.index = pes.indexOf(pe.me);
        this.size = pes.size();
        this.group = pe.module.join(FIRST_ID + number, pes);
    }

    void finish(Step step) {
        pe.await("a step of a collective", () -> {
            Step.State state;
            do {
                state = step.advance();
            } while (state == Step.State.WORKED);
            return state == Step.State.DONE;
        });
        pe.service(Progress.class).flush();
    }

    /** Every member's block, in order. */
    MemorySegment joined(IntFunction<MemorySegment> blockOf) {
        List<MemorySegment> blocks = IntStream.range(0, size).mapToObj(blockOf).toList();
        MemorySegment all = Pe.bytes(
                index, blocks.stream().mapToLong(MemorySegment::byteSize).sum());
        long at = 0;
        for (MemorySegment block : blocks) {
            all.asSlice(at).copyFrom(block);
            at += block.byteSize();
        }
        return all;
    }

    @Override
    public void close() {
        group.close();
    }
}
