package org.jmca.core.runtime;

import org.jmca.component.select.Selector;
import org.jmca.core.net.MessageRouter;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * Gives components their {@code fini} and {@code close} ahead of an {@code exit}. The application's threads are still
 * running then, and go on with loads and stores until the process is gone, so no array's memory may be unmapped.
 */
final class ExitCleanup {
    private final Selector selector;
    private final MessageRouter network;
    private @Nullable Thread hook;

    ExitCleanup(Selector selector, MessageRouter network) {
        this.selector = selector;
        this.network = network;
    }

    /** Does so for all but the launcher's. Call it once nothing runs in progress context. */
    void closeComponents() {
        network.holdMessages();
        boolean finiWouldUnmap = network.mappingTransports().stream()
                .anyMatch(name -> !selector.endsWithProcess(Transport.FRAMEWORK, name));
        selector.closeAtExit(
                framework -> !framework.equals(Launcher.FRAMEWORK.name())
                        && !(finiWouldUnmap && framework.equals(Transport.FRAMEWORK.name())),
                true);
        if (finiWouldUnmap) {
            closeTransportsAtShutdown();
        }
    }

    void closeLauncher() {
        selector.fini(Launcher.FRAMEWORK);
    }

    /** For a process that has outlived the exit, and now closes in the usual way. */
    synchronized void cancel() {
        try {
            if (hook != null) {
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        } catch (IllegalStateException shuttingDown) {
            // The hook closes only what is still open.
        }
    }

    /** Only the JVM's shutdown shows that no {@code fini} can follow, which would have to come first. */
    private synchronized void closeTransportsAtShutdown() {
        Runnable close = () -> selector.closeAtExit(Transport.FRAMEWORK.name()::equals, false);
        hook = new Thread(close, "jmca-close-transports");
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            close.run();
        }
    }
}
