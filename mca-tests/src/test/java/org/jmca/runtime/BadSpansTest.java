package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.lang.foreign.MemorySegment;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.RemoteLongs;
import org.jmca.shmem.Span;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** A one-sided call that refuses a span names the argument as its signature does, and changes nothing. */
@Test(timeOut = 60_000)
public class BadSpansTest {
    private final Span<long[]> two = Span.of(new long[] {1, 1});
    private final Span<long[]> three = Span.of(new long[] {1, 1, 1});

    public void aRangeThatDoesNotFitIsNamedWithItsRemedy() {
        TestJob.of(1).run(shmem -> {
            LongArray cells = shmem.allocateLongs(4);
            RemoteLongs own = cells.on(0);
            outside(
                    () -> own.accumulate(2, three, Op.SUM),
                    "the source, 3 elements from index 2, does not fit allocation number 1 (4 longs); choose an index"
                            + " and a length of 0 or more that add up to at most 4");
            outside(() -> own.put(-1, two), "the source, 2 elements from index -1,");
            outside(() -> own.get(Long.MAX_VALUE, two), "the destination, 2 elements from index " + Long.MAX_VALUE);
            outside(() -> cells.slice(1, -1), "the slice, -1 elements from index 1,");
            outside(() -> cells.awaitAll(4, 1, (_, _) -> true), "the range, 1 elements from index 4,");
            outside(
                    () -> cells.global().accumulate(Span.of(new long[] {0, 4}), two, Op.SUM),
                    "element 1 of the indices is 4, but the global array has length 4 (4 on each of 1 PEs); pass"
                            + " indices of 0 or more and less than that");
            own.put(4, two.slice(2, 0));
            assertThat(cells.toArray()).containsOnly(0);
        });
    }

    public void bulkAtomicsSpeakOfPreviousAndExpected() {
        TestJob.of(1).run(shmem -> {
            LongArray cells = shmem.allocateLongs(4);
            RemoteLongs own = cells.on(0);
            Span<long[]> readOnly =
                    Span.ofLongs(MemorySegment.ofArray(new long[2]).asReadOnly());
            refused(
                    () -> own.getAndAccumulateAsync(0, three, Op.SUM, two),
                    "the span 'previous' has 2 elements but the source 3; slice the longer one");
            refused(
                    () -> own.compareAndExchangeAsync(0, two, three, three),
                    "the span 'previous' has 3 elements but the span 'expected' 2");
            refused(
                    () -> own.getAndSetAsync(0, three.slice(0, 2), three.slice(1, 2)),
                    "the span 'previous' and the source overlap in part");
            refused(() -> own.getAndSetAsync(0, two, cells.slice(1, 2)), "the span 'previous' overlaps the elements");
            refused(() -> own.getAndSetAsync(0, two, readOnly), "the span that the call would fill is read-only");
            assertThat(cells.toArray()).containsOnly(0);
        });
    }

    private static void outside(ThrowingCallable call, String start) {
        assertThatIndexOutOfBoundsException().isThrownBy(call).withMessageStartingWith(start);
    }

    private static void refused(ThrowingCallable call, String start) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageStartingWith(start);
    }
}
