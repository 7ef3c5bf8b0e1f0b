package org.jmca.spi.job;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Calls on a pair of non-blocking Unix sockets. */
@Test(timeOut = 60_000)
public class NativeFunctionTest {
    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM_NONBLOCK = 1 | 0x800;
    private static final int SHUT_WR = 1;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int EBADF = 9;
    private static final int EMFILE = 24;
    private static final int EPIPE = 32;
    private static final NativeFunction SEND = NativeFunction.ofLong("send");
    private static final NativeFunction RECV = NativeFunction.ofLong("recv");

    private int[] ends;

    @BeforeMethod
    void connect() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pair = arena.allocate(JAVA_INT, 2);
            assertThat(NativeFunction.ofInt("socketpair").call(AF_UNIX, SOCK_STREAM_NONBLOCK, 0, pair.address()))
                    .isZero();
            ends = pair.toArray(JAVA_INT);
        }
    }

    @AfterMethod
    void close() {
        for (int end : ends) {
            assertThat(NativeFunction.ofInt("close").callOnce(end)).isZero();
        }
    }

    public void javaArraysAreSentAndFilledInPlace() {
        float[] into = new float[4];
        assertThat(SEND.transfer(ends[0], MemorySegment.ofArray(new float[] {1, 2, 3}), 4, 8, 0))
                .isEqualTo(8);
        assertThat(RECV.transfer(ends[1], MemorySegment.ofArray(into), 8, 8, 0)).isEqualTo(8);
        assertThat(into).containsExactly(0, 0, 2, 3);
    }

    public void errorsComeBackNegated() {
        MemorySegment array = MemorySegment.ofArray(new byte[8]);
        assertThat(RECV.transfer(ends[0], array, 0, 8, 0)).isEqualTo(-NativeFunction.EAGAIN);
        assertThat(RECV.transfer(-1, array, 0, 8, 0)).isEqualTo(-EBADF);
        assertThat(RECV.transfer(-1, 0, 0, 0)).isEqualTo(-EBADF);
        assertThat(NativeFunction.ofInt("shutdown").invoke(ends[0], SHUT_WR, 0, 0))
                .isZero();
        assertThat(SEND.transfer(ends[0], array, 0, 8, MSG_NOSIGNAL)).isEqualTo(-EPIPE);
        assertThat(RECV.transfer(ends[1], array, 0, 8, 0)).isZero();
        assertThat(NativeFunction.ofInt("close").call(-1)).isEqualTo(-EBADF);
        assertThat(NativeFunction.describe(-EMFILE)).containsPattern("may have \\d+ descriptors; raise `ulimit -n`");
    }

    public void theKernelGetsNoMemoryThatIsFreedOrOutOfBounds() {
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(8);
        assertThatThrownBy(() -> RECV.transfer(ends[0], memory, 1, 8, 0)).isInstanceOf(IndexOutOfBoundsException.class);
        arena.close();
        assertThatThrownBy(() -> RECV.transfer(ends[0], memory, 0, 8, 0)).isInstanceOf(IllegalStateException.class);
    }
}
