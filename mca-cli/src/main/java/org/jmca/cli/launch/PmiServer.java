package org.jmca.cli.launch;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.CommandException;
import org.jmca.core.pmi.WireComponent;
import org.jmca.core.pmi.WireMessage;
import org.jspecify.annotations.Nullable;

/**
 * Serves PMI-1 and our additions to it ({@link WireMessage}) on a Unix socket.
 *
 * <p>One thread serves all links. It therefore sees a dead PE's link end before it hears from the peers who noticed
 * that, and the first failure is the true one.
 */
final class PmiServer implements AutoCloseable {
    private final List<PeProcess> pes;
    private final int nPes;
    private final FailureLog failures;
    private final Selector selector = Selector.open();
    private final ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    private final ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);
    private final Map<String, String> values = new HashMap<>();
    private int inFence;
    private @Nullable String fenceError;

    PmiServer(List<PeProcess> pes, int nPes, FailureLog failures) throws IOException {
        this.pes = pes;
        this.nPes = nPes;
        this.failures = failures;
    }

    void listen(Path socket) throws IOException {
        listener.bind(UnixDomainSocketAddress.of(socket), 3 * nPes);
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    }

    /** Serves what has arrived, after waiting for it that long at most. */
    void poll(long millis) throws IOException {
        // The kernel lists links in the order in which they became ready, which the selector's own set would lose.
        List<SelectionKey> ready = new ArrayList<>();
        if (millis > 0) {
            selector.select(ready::add, millis);
        } else {
            selector.selectNow(ready::add);
        }
        for (SelectionKey key : ready) {
            if (key.attachment() instanceof PeConnection connection) {
                serve(key, connection);
            } else {
                accept();
            }
        }
    }

    /** Ends the wait in {@link #poll}, from any thread. */
    void wakeUp() {
        selector.wakeup();
    }

    /** A PE that a fence waits for in vain. */
    @Nullable
    PeProcess missingFromFence() {
        for (int i = 0; inFence > 0 && i < pes.size(); i++) {
            if (pes.get(i).exited || pes.get(i).finalized) {
                return pes.get(i);
            }
        }
        return null;
    }

    /** Makes this fence and all later ones fail. */
    void breakFences(PeProcess failed) {
        if (fenceError == null) {
            fenceError = "failed=" + failed.number + " "
                    + WireMessage.textField(FailureLog.failurePrefix(failed) + failed.how());
            endFence();
        }
    }

    private void accept() {
        try {
            for (SocketChannel channel; (channel = listener.accept()) != null; ) {
                channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, new PeConnection(channel));
            }
        } catch (IOException e) {
            throw CommandException.failure("cannot take a PE's connection: " + e.getMessage()
                    + ". mca needs 4 file descriptors for each PE: raise ulimit -n, or start fewer PEs.");
        }
    }

    private void serve(SelectionKey key, PeConnection connection) throws IOException {
        boolean good = connection.read(buffer);
        try {
            for (WireMessage message; (message = connection.next()) != null; ) {
                handle(connection, message);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
            good = false;
        }
        if (!good) {
            key.channel().close();
            if (connection.pe != null && connection.pe.open()) {
                failures.failed(connection.pe);
            }
        }
    }

    private void handle(PeConnection connection, WireMessage message) {
        switch (message.command()) {
            case "join" -> join(connection, pes.get(message.number("pe")));
            case "watch" -> {
                PeProcess pe = pes.get(message.number("pe"));
                connection.pe = pe;
                pe.watch = connection;
                connection.send("cmd=watch_result rc=0");
            }
            case "report" -> {
                failures.report(pes.get(message.number("pe")), message.text());
                connection.send("cmd=report_result rc=0");
            }
            case "abort" -> {
                failures.aborted(pes.get(message.number("pe")), message.number("exitcode"));
                connection.send("cmd=abort_result rc=0");
            }
            default -> {
                if (connection.pe == null) {
                    throw new IllegalArgumentException("a request before join");
                }
                handle(connection, connection.pe, message);
            }
        }
    }

    private void handle(PeConnection connection, PeProcess pe, WireMessage message) {
        switch (message.command()) {
            case "init" -> connection.send("cmd=response_to_init rc=0 pmi_version=1 pmi_subversion=1");
            case "get_my_kvsname" -> connection.send("cmd=my_kvsname rc=0 kvsname=job");
            case "put" -> {
                values.put(message.get("key"), message.get("value"));
                connection.send("cmd=put_result rc=0");
            }
            case "get" -> get(connection, message.get("key"));
            case "barrier_in" -> {
                pe.fence = connection;
                if (++inFence == nPes || fenceError != null) {
                    endFence();
                }
            }
            case "finalize" -> {
                pe.finalized = true;
                connection.send("cmd=finalize_ack rc=0");
            }
            case "team" -> pe.teams.add(message.attendance());
            case "threads" -> {
                pe.threads = message.text();
                pe.asked = false;
            }
            default -> throw new IllegalArgumentException("an unknown command");
        }
    }

    private static void join(PeConnection connection, PeProcess pe) {
        if (pe.joined) {
            connection.refuse("join_result", WireComponent.SECOND_INIT);
            return;
        }
        pe.joined = true;
        connection.pe = pe;
        connection.send("cmd=join_result rc=0");
    }

    private void get(PeConnection connection, String key) {
        String value = values.get(key);
        if (value == null) {
            connection.refuse("get_result", "no PE has published " + key);
        } else {
            connection.send("cmd=get_result rc=0 value=" + value);
        }
    }

    private void endFence() {
        inFence = 0;
        for (PeProcess pe : pes) {
            if (pe.fence != null) {
                pe.fence.send("cmd=barrier_out " + (fenceError == null ? "rc=0" : "rc=-1 " + fenceError));
            }
            pe.fence = null;
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }
}
