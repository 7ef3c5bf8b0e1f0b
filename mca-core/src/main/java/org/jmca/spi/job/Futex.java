package org.jmca.spi.job;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jmca.core.os.Libc;
import org.jmca.core.os.Processor;

/** Sleeping on, and waking from another process, an aligned 32-bit word of {@link SharedMemory}. */
public final class Futex {
    private static final int SYSTEM_CALL = Processor.current().futexCall();
    private static final int WAIT = 0;
    private static final int WAKE = 1;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private Futex() {}

    /** Sleeps while the word is as expected, until woken or the time is up. It may also return for no reason. */
    public static void await(MemorySegment memory, long offset, int expected, long timeoutNanos) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment time =
                    arena.allocateFrom(ValueLayout.JAVA_LONG, timeoutNanos / SECOND, timeoutNanos % SECOND);
            Libc.SYSCALL.call(SYSTEM_CALL, memory.asSlice(offset, 4).address(), WAIT, expected, time.address());
        }
    }

    /** Wakes all that sleep on the word. */
    public static void wake(MemorySegment memory, long offset) {
        Objects.checkFromIndexSize(offset, Integer.BYTES, memory.byteSize());
        Libc.SYSCALL.invoke(SYSTEM_CALL, memory.address() + offset, WAKE, Integer.MAX_VALUE);
    }
}
