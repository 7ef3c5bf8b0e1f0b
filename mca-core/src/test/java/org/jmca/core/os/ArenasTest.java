package org.jmca.core.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.FutureTask;
import org.testng.annotations.Test;

@Test(timeOut = 30_000)
public class ArenasTest {
    /** Stands for a close that needs more stack in its second half than in its first, as the JDK's can. */
    private static final class TwoStepArena implements Arena {
        private final Arena inner = Arena.ofShared();
        int begun;

        @Override
        public MemorySegment allocate(long byteSize, long byteAlignment) {
            return inner.allocate(byteSize, byteAlignment);
        }

        @Override
        public MemorySegment.Scope scope() {
            return inner.scope();
        }

        @Override
        public void close() {
            begun++;
            closeBelow(8);
        }

        private void closeBelow(int frames) {
            if (frames == 0) {
                inner.close();
            } else {
                closeBelow(frames - 1);
            }
        }
    }

    public void aFullStackOverflowsBeforeTheCloseAndNeverInIt() throws Exception {
        TwoStepArena arena = new TwoStepArena();
        Arenas.close(new TwoStepArena());
        var attempts = new FutureTask<>(() -> closeFromTheBottomUp(arena), null);
        Thread.ofPlatform().daemon().stackSize(256 << 10).start(attempts);
        attempts.get();

        assertThat(arena.scope().isAlive()).isFalse();
        assertThat(arena.begun).isOne();
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void closeFromTheBottomUp(Arena arena) {
        try {
            closeFromTheBottomUp(arena);
        } catch (StackOverflowError e) {
            Arenas.close(arena);
        }
    }
}
