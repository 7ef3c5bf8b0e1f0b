package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class MessageLaneTest {
    public void aRelayedPutWhoseSourceIsFreedKeepsNoCredit() {
        var freed = new IllegalStateException("freed");
        Channel channel = fake(Channel.class, (_, _, _) -> {
            throw freed;
        });
        Progress progress = fake(Progress.class, (_, _, _) -> {
            throw new AssertionError("waits for credit");
        });
        Ordering ordering = fake(Ordering.class, (_, _, _) -> null);
        var services = new Services(null, progress, ordering, null, null, null, channel, null, null);
        var lane = new MessageLane(services, 2, new RelayCredit(1, progress));
        int piece = RelayCredit.MAX_PIECE;
        for (int bytes = 0; bytes <= RelayCredit.WINDOW; bytes += piece) {
            assertThatThrownBy(() -> lane.send(Wire.PUT, 0, 0, 0, MemorySegment.NULL, 0, piece))
                    .isSameAs(freed);
            assertThatThrownBy(() -> lane.lend(Wire.PUT, 0, 0, 0, MemorySegment.NULL, 0, piece, _ -> {}))
                    .isSameAs(freed);
        }
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
