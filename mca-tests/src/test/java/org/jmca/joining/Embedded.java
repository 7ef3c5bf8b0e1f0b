package org.jmca.joining;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jmca.shmem.Rendezvous;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Task;

/** Jobs whose PEs are threads of this JVM and meet on loopback, as an application would make them. */
final class Embedded {
    static final String SECRET = "correct horse battery staple";
    static final Config SHARED_MEMORY = ConfigFactory.parseString("mca.btl.tcp.if_include = lo");
    static final Config TCP = ConfigFactory.parseString("mca.btl.select = tcp").withFallback(SHARED_MEMORY);
    private static final Duration TIMEOUT = Duration.ofSeconds(40);

    private Embedded() {}

    static List<Rendezvous> at(InetSocketAddress address, int nPes) {
        return IntStream.range(0, nPes)
                .mapToObj(pe -> Rendezvous.at(address, pe, nPes, SECRET).timeout(TIMEOUT))
                .toList();
    }

    static List<Rendezvous> through(int nPes) {
        var strings =
                Stream.generate(CompletableFuture<String>::new).limit(nPes).toList();
        return IntStream.range(0, nPes)
                .mapToObj(pe -> Rendezvous.through(pe, nPes, mine -> {
                            strings.get(pe).complete(mine);
                            return strings.stream().map(CompletableFuture::join).toList();
                        })
                        .timeout(TIMEOUT))
                .toList();
    }

    /** Each PE's result, or what its call threw. */
    static List<Object> call(List<Rendezvous> pes, Config config, Task<?> task) {
        return onThreads(pes.size(), pe -> Shmem.call(pes.get(pe), config, task));
    }

    static List<Object> onThreads(int count, IntFunction<Object> code) {
        List<CompletableFuture<Object>> running = IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                                () -> code.apply(i), Thread.ofPlatform().daemon()::start)
                        .exceptionally(thrown -> thrown instanceof CompletionException ? thrown.getCause() : thrown))
                .toList();
        return running.stream().map(CompletableFuture::join).toList();
    }
}
