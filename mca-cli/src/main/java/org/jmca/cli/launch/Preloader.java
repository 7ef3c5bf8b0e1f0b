package org.jmca.cli.launch;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.jmca.cli.os.Descriptors;
import org.jmca.cli.os.Signals;

/** Does the slow first uses that every job needs on another thread, while the main one parses the options. */
public final class Preloader {
    private Preloader() {}

    public static void start() {
        try {
            Thread.ofPlatform().name("mca-preload").daemon().start(Preloader::run);
        } catch (OutOfMemoryError noThread) {
            // The job is then refused with the name of the limit.
        }
    }

    private static void run() {
        try {
            // Any call of the C library links the signature that all share.
            Descriptors.isTerminal(Descriptors.OUTPUT);
            Selector.open().close();
            ServerSocketChannel.open(StandardProtocolFamily.UNIX).close();
            Signals.handle(List.of(), _ -> {});
        } catch (IOException | RuntimeException | LinkageError e) {
            // The job meets the same error, and reports it.
        }
    }
}
