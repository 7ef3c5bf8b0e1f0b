package org.jmca.pmi.tcp;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between one PE and PE 0, and records the traffic. Closing it looks to each like the other's death. */
final class Relay implements AutoCloseable {
    final ByteArrayOutputStream toCoordinator = new ByteArrayOutputStream();
    final ByteArrayOutputStream toCaller = new ByteArrayOutputStream();
    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    Relay(InetSocketAddress target) throws IOException {
        listener = new ServerSocket(0, 1, target.getAddress());
        start(() -> {
            Socket caller = listener.accept();
            Socket coordinator = new Socket(target.getAddress(), target.getPort());
            sockets.addAll(List.of(caller, coordinator));
            start(() -> copy(coordinator, caller, toCaller));
            copy(caller, coordinator, toCoordinator);
        });
    }

    InetSocketAddress address() {
        return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
    }

    private static void copy(Socket from, Socket to, ByteArrayOutputStream record) throws IOException {
        byte[] buffer = new byte[4096];
        for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
            record.write(buffer, 0, count);
            to.getOutputStream().write(buffer, 0, count);
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void start(Work work) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // That is how a relay ends.
            }
        });
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
