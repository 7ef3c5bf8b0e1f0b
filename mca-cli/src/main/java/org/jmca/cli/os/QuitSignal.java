package org.jmca.cli.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import org.jmca.core.os.Libc;
import org.jmca.spi.job.NativeFunction;

/**
 * Takes SIGQUIT over from the JVM, which would print this launcher's own threads and allows no Java handler for it.
 *
 * <p>Java code must not run inside a signal handler, so the handler is a function of the C library. A handler's first
 * argument is the signal's number, 3. So {@code eventfd_write} as the handler writes eight bytes to descriptor 3, and
 * that is made a pipe which a thread reads. libexec/start.sh keeps the JVM from opening a file of its own there.
 */
public final class QuitSignal implements AutoCloseable {
    private static final String RESERVED_PROPERTY = "jmca.descriptor3";
    private static final int SIGQUIT = 3;
    private static final int SIG_IGN = 1;
    private static final int F_DUPFD_CLOEXEC = 1030;

    private static final NativeFunction SIGNAL = NativeFunction.ofLong("signal");
    private static final NativeFunction DUP3 = NativeFunction.ofInt("dup3");

    private boolean handling;

    /** Ignores the signal, as will the children that start now: Ctrl-\ reaches them too, and would end a script. */
    public QuitSignal() {
        SIGNAL.call(SIGQUIT, SIG_IGN);
    }

    /** From now on runs the handler after each SIGQUIT, on a thread of its own. */
    public void handle(Runnable handler) {
        if (System.getProperty(RESERVED_PROPERTY) == null) {
            return;
        }
        Descriptors.Pipe pipe = Descriptors.pipe();
        // If the descriptor came from our parent, it may hold a lock or keep a pipe open. The copy goes on doing that.
        Descriptors.checked(Libc.FCNTL.call(SIGQUIT, F_DUPFD_CLOEXEC, 0), "copy a descriptor");
        moveToSignalsDescriptor(pipe.writeEnd());
        handling = true;
        JobLimits.startThread("mca-quit", () -> listen(pipe.readEnd(), handler));
        long write = Linker.nativeLinker()
                .defaultLookup()
                .findOrThrow("eventfd_write")
                .address();
        SIGNAL.call(SIGQUIT, write);
    }

    /** Ends the thread by closing its pipe: a JVM that exits waits 300 ms for one that is in a system call. */
    @Override
    public void close() {
        SIGNAL.call(SIGQUIT, SIG_IGN);
        if (handling) {
            // The number stays taken, since a handler may still be under way.
            moveToSignalsDescriptor(Descriptors.openNull());
        }
    }

    private static void moveToSignalsDescriptor(int descriptor) {
        Descriptors.checked(DUP3.call(descriptor, SIGQUIT, Descriptors.O_CLOEXEC), "move a descriptor");
        Descriptors.close(descriptor);
    }

    private static void listen(int pipe, Runnable handler) {
        try (Arena arena = Arena.ofConfined()) {
            long word = arena.allocate(JAVA_LONG).address();
            while (Libc.READ.call(pipe, word, Long.BYTES) > 0) {
                handler.run();
            }
        }
    }
}
