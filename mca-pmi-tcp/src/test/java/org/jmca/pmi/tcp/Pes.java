package org.jmca.pmi.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.fixtures.Ports;
import org.jmca.spi.pmi.JoinRequest;
import org.jmca.spi.pmi.ListenPolicy;

/** Launchers that meet on loopback, each on a thread of its own. */
final class Pes implements AutoCloseable, Log, ListenPolicy {
    static final String SECRET = "correct horse battery staple";
    static final Duration LONG = Duration.ofSeconds(30);

    final InetSocketAddress address = Ports.reserve();
    private final Queue<TcpLauncher> launchers = new ConcurrentLinkedQueue<>();
    private final BlockingQueue<String> logged = new LinkedBlockingQueue<>();

    CompletableFuture<TcpLauncher> join(int pe, int nPes) {
        return join(pe, nPes, new JoinRequest.Address(address, SECRET), LONG);
    }

    CompletableFuture<TcpLauncher> join(int pe, int nPes, Duration timeout) {
        return join(pe, nPes, new JoinRequest.Address(address, SECRET), timeout);
    }

    CompletableFuture<TcpLauncher> through(int pe, int nPes, Function<String, List<String>> allGather) {
        return join(pe, nPes, new JoinRequest.AllGather(allGather), LONG);
    }

    CompletableFuture<TcpLauncher> join(int pe, int nPes, JoinRequest.Way way, Duration timeout) {
        TcpLauncher launcher = new TcpLauncher(new JoinRequest(pe, nPes, way, null), timeout, this);
        launchers.add(launcher);
        return CompletableFuture.supplyAsync(
                () -> {
                    launcher.join(this);
                    return launcher;
                },
                Thread::startVirtualThread);
    }

    static CompletableFuture<Void> fence(TcpLauncher launcher) {
        return CompletableFuture.runAsync(launcher::fence, Thread::startVirtualThread);
    }

    static SetupException refusal(CompletableFuture<?> call) {
        Throwable thrown = call.handle((_, failure) -> failure).join();
        assertThat(thrown).as("what the call threw").hasCauseInstanceOf(SetupException.class);
        assertThat(thrown.getCause()).hasMessageNotContaining(SECRET);
        return (SetupException) thrown.getCause();
    }

    /** Waits for a line of the log with this text, and forgets those before it. */
    void awaitLog(String text) throws InterruptedException {
        String line;
        do {
            line = logged.poll(30, TimeUnit.SECONDS);
            assertThat(line).as("a line with " + text).isNotNull().doesNotContain(SECRET);
        } while (!line.contains(text));
    }

    @Override
    public boolean enabled(int verbosity) {
        return true;
    }

    @Override
    public void log(int verbosity, String message) {
        logged.add(message);
    }

    @Override
    public void warn(String message) {
        logged.add(message);
    }

    /** Two, so that every PE has two ways to PE 0. */
    @Override
    public List<InetAddress> addresses(Log log) {
        return List.of(InetAddress.ofLiteral("127.0.0.1"), InetAddress.ofLiteral("127.0.0.2"));
    }

    @Override
    public int firstPort() {
        return 0;
    }

    @Override
    public int lastPort() {
        return 0;
    }

    @Override
    public void close() {
        launchers.forEach(TcpLauncher::close);
    }
}
