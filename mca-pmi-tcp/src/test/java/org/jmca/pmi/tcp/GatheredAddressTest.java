package org.jmca.pmi.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.pmi.tcp.Pes.refusal;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jmca.spi.pmi.JoinRequest;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class GatheredAddressTest {
    public void eachPeCallsItOnceAndJoinsByOneOfTwoAddresses() throws IOException {
        var strings = Stream.generate(CompletableFuture<String>::new).limit(5).toList();
        AtomicInteger calls = new AtomicInteger();
        try (Pes pes = new Pes()) {
            var joining = IntStream.range(0, 5)
                    .mapToObj(pe -> pes.through(pe, 5, mine -> {
                        calls.incrementAndGet();
                        strings.get(pe).complete(mine);
                        return strings.stream().map(CompletableFuture::join).toList();
                    }))
                    .toList();
            joining.stream().map(pe -> pe.thenCompose(Pes::fence)).toList().forEach(CompletableFuture::join);
        }
        assertThat(calls).hasValue(5);
    }

    private static Object[] mistake(Function<String, List<String>> allGather, String message) {
        return new Object[] {allGather, message};
    }

    @DataProvider
    Object[][] mistakes() {
        return new Object[][] {
            mistake(_ -> null, "returned null"),
            mistake(List::of, "returned 1 strings, but PE 0 says that the job's size is 2"),
            mistake(mine -> List.of(mine, mine), "two processes have joined as PE 0"),
            mistake(mine -> List.of("jmca1 1 2", mine), "PE order"),
            mistake(mine -> List.of(mine, "jmca1 1 3"), "PE 0 says 2 and PE 1 says 3"),
            mistake(mine -> List.of("[" + mine + "]", "jmca1 1 2"), "unchanged"),
            mistake(mine -> List.of(mine + " x", "jmca1 1 2"), "unchanged"),
            mistake(_ -> List.of("jmca1 0 2 - no port", "jmca1 1 2"), "PE 0 cannot listen: no port"),
            mistake(
                    mine -> {
                        throw new IllegalStateException("could not send " + mine);
                    },
                    "the all-gather threw java.lang.IllegalStateException: could not send"),
        };
    }

    @Test(dataProvider = "mistakes", timeOut = 60_000)
    public void aFaultyAllGatherIsExplainedWithoutTheSecret(Function<String, List<String>> allGather, String message)
            throws IOException {
        try (Pes pes = new Pes()) {
            assertThat(refusal(pes.through(0, 2, allGather)).getMessage())
                    .contains(message)
                    .doesNotContainPattern("[0-9a-f]{32}");
        }
    }

    public void peZerosDeathAfterTheAllGatherIsNoticed() throws IOException {
        try (Pes pes = new Pes()) {
            String dead = "jmca1 0 2 " + Secret.generate() + " 127.0.0.1 " + pes.address.getPort();
            assertThat(refusal(pes.through(1, 2, mine -> List.of(dead, mine))))
                    .hasMessageStartingWith("PE 0 failed: it has stopped listening");
        }
    }

    public void theTimeoutCoversTheAllGather() throws IOException {
        var forEver = new JoinRequest.AllGather(_ -> {
            try {
                new CountDownLatch(1).await();
                return List.of();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        try (Pes pes = new Pes()) {
            assertThat(refusal(pes.join(1, 2, forEver, Duration.ofMillis(50))))
                    .hasMessageContaining("timed out after 50 ms in the all-gather");
        }
    }
}
