package org.jmca.core.net;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jmca.core.lifecycle.JobState;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.job.Progress;
import org.testng.annotations.Test;

/** A PE's channel to itself, whose transport is soon full, and moves only when the test says so. */
@Test(timeOut = 60_000)
public class BacklogTest {
    private static final int LENGTH = 8192;

    private static final class ByHand implements Progress {
        final List<Task> tasks = new ArrayList<>();

        @Override
        public long idle(long state, Object what) {
            throw new AssertionError("waits for " + what);
        }

        @Override
        public void flush() {}

        @Override
        public void runSoon() {}

        @Override
        public void addTask(Task task) {
            tasks.add(task);
        }
    }

    public void sendersTakeABoundedPlaceBehindQueuedReplies() {
        var progress = new ByHand();
        List<Long> arrived = new ArrayList<>();
        Channel channel = new MessageRouter(new JobState(0, 1, new byte[0], null), progress, null)
                .channel("test", (_, _, _, _, _, _, buffer, at, _) -> arrived.add(buffer.get(JAVA_LONG, at)));
        long next = 0;
        for (int round = 0; round < 2; round++) {
            for (int reply = 0; reply < 100; reply++) {
                channel.post(0, 0, 0, 0, 0, 0, MemorySegment.ofArray(new long[] {next++}), 0, Long.BYTES);
            }
            long[] reused = new long[LENGTH / Long.BYTES];
            reused[0] = next;
            while (channel.trySend(0, 0, 0, 0, 0, 0, MemorySegment.ofArray(reused), 0, LENGTH)) {
                reused[0]++;
            }
            assertThat(reused[0] - next).isBetween(1L, (long) Backlog.COPY_LIMIT / LENGTH);
            next = reused[0];

            while (progress.tasks.stream().anyMatch(Progress.Task::pending)) {
                progress.tasks.forEach(Progress.Task::run);
            }
            assertThat(arrived).isEqualTo(LongStream.range(0, next).boxed().toList());
        }
    }
}
