package org.jmca.btl.tcp.socket;

import java.io.IOException;
import org.jmca.spi.job.NativeFunction;

/** A system call on a socket has failed. The message is the system's, with the remedy where a limit was reached. */
public final class SocketError extends IOException {
    private static final long serialVersionUID = 1;
    private static final int ENOMEM = 12;
    private static final int EACCES = 13;
    private static final int ENFILE = 23;
    private static final int EMFILE = 24;
    private static final int ENOSPC = 28;
    private static final int EAFNOSUPPORT = 97;
    private static final int EADDRINUSE = 98;
    private static final int ENOBUFS = 105;
    private static final int ECONNREFUSED = 111;

    private final int errno;

    SocketError(long result) {
        // Of the calls made here, only epoll_ctl reports ENOSPC.
        super(NativeFunction.describe(result)
                + (result == -ENOSPC ? "; raise `sysctl fs.epoll.max_user_watches`" : ""));
        this.errno = (int) -result;
    }

    static int check(long result) throws SocketError {
        if (result < 0) {
            throw new SocketError(result);
        }
        return (int) result;
    }

    /** Whether this process or its host has run out of descriptors or kernel memory. The peer is not to blame. */
    public boolean isShortage() {
        return errno == EMFILE || errno == ENFILE || errno == ENOSPC || errno == ENOMEM || errno == ENOBUFS;
    }

    public boolean isPortTaken() {
        return errno == EADDRINUSE || errno == EACCES;
    }

    /** Whether the other host has answered that nothing listens there. */
    public boolean isRefusal() {
        return errno == ECONNREFUSED;
    }

    /** Whether this host lacks the address's version of IP. */
    public boolean isUnsupported() {
        return errno == EAFNOSUPPORT;
    }
}
