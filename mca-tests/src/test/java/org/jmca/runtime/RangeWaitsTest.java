package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jmca.shmem.ElementTest;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.ShmemException;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class RangeWaitsTest {
    private static final ElementTest SET = (_, value) -> value != 0;

    public void parkedWaitsOnShortAndLongRangesEndWithAStoreOrAnInterrupt() {
        TestJob.of(1).run(shmem -> {
            for (int count : new int[] {3, 1500}) {
                LongArray flags = shmem.allocateLongs(count);
                List<Callable<Object>> waits =
                        List.of(() -> flags.awaitAny(0, count, SET), () -> flags.awaitSome(0, count, SET)[0], () -> {
                            flags.awaitAll(0, count, (index, value) -> index < count - 1 || value != 0);
                            return count - 1L;
                        });
                for (Callable<Object> wait : waits) {
                    flags.set(count - 1, 0);
                    var interrupted = Parked.start(wait).in("ProgressEngine.sleep");
                    var woken = Parked.start(wait).in("ProgressEngine.sleep");
                    interrupted.thread().interrupt();
                    assertThatThrownBy(interrupted::get).hasCauseInstanceOf(ShmemException.class);
                    flags.set(count - 1, 1);
                    assertThat(woken.get()).isEqualTo(count - 1L);
                }
            }
        });
    }

    /** Each call for element 0 leaves a plain cursor just before element 1, which would starve element 2. */
    public void awaitAnyStarvesNoElementWhenCallsWithOtherTestsComeBetween() {
        TestJob.of(1).run(shmem -> {
            LongArray flags = shmem.allocateLongs(3);
            Set<Long> found = new HashSet<>();
            for (int call = 0; call < 10_000; call++) {
                assertThat(flags.awaitAny(0, 3, (index, _) -> index == 0)).isZero();
                found.add(flags.awaitAny(0, 3, (index, _) -> index > 0));
            }
            assertThat(found).containsExactlyInAnyOrder(1L, 2L);
        });
    }
}
