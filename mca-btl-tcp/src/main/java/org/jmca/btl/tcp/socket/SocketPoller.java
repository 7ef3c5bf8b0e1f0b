package org.jmca.btl.tcp.socket;

import static org.jmca.btl.tcp.socket.SocketError.check;

import java.lang.foreign.Arena;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jmca.btl.tcp.frame.FrameBuffer;
import org.jmca.spi.job.NativeFunction;
import org.jspecify.annotations.Nullable;

/** The epoll instance that polling threads ask for ready sockets, and in which the progress thread sleeps. */
public final class SocketPoller implements AutoCloseable {
    /** Deals with a socket that may be ready, in progress context. */
    public interface Handler {
        /** Returns how much it did. */
        int ready();
    }

    private static final NativeFunction EPOLL_CREATE = NativeFunction.ofInt("epoll_create1");
    private static final NativeFunction EPOLL_CTL = NativeFunction.ofInt("epoll_ctl");
    private static final NativeFunction EPOLL_WAIT = NativeFunction.ofInt("epoll_wait");
    private static final NativeFunction EVENTFD = NativeFunction.ofInt("eventfd");
    private static final NativeFunction EVENTFD_READ = NativeFunction.ofInt("eventfd_read");
    private static final NativeFunction EVENTFD_WRITE = NativeFunction.ofInt("eventfd_write");
    private static final int EPOLLIN = 1;
    private static final int EPOLLOUT = 4;
    private static final int ADD = 1;
    private static final int DELETE = 2;
    private static final int MODIFY = 3;

    // A struct epoll_event is packed on x86-64 only.
    private static final int EVENT_DATA = "amd64".equals(System.getProperty("os.arch")) ? 4 : 8;
    private static final int EVENT_SIZE = EVENT_DATA + Long.BYTES;
    private static final int MOST_EVENTS = 64;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final int epoll;
    private final int doorbell;
    private final FrameBuffer readyEvents;
    private final AtomicBoolean armed = new AtomicBoolean();

    /** Its monitor keeps the descriptors open under a sleeper. */
    private final FrameBuffer sleeperEvent;

    /** By descriptor. For progress context. */
    private @Nullable Handler[] handlers = {};

    private volatile boolean due;

    // Guarded by this.
    private final FrameBuffer change;
    private volatile boolean closed;

    /** The arena must outlive it. */
    public SocketPoller(Arena arena) throws SocketError {
        readyEvents = events(arena, MOST_EVENTS);
        sleeperEvent = events(arena, 1);
        change = events(arena, 1);
        epoll = check(EPOLL_CREATE.call(TcpSocket.CLOEXEC));
        doorbell = (int) EVENTFD.call(0, TcpSocket.CLOEXEC | TcpSocket.NONBLOCK);
        try {
            check(EPOLL_CTL.call(epoll, ADD, check(doorbell), describe(doorbell, EPOLLIN)));
        } catch (SocketError e) {
            close();
            throw e;
        }
    }

    private static FrameBuffer events(Arena arena, int count) {
        FrameBuffer events = FrameBuffer.allocate(arena, count * EVENT_SIZE);
        events.words().order(ByteOrder.nativeOrder());
        return events;
    }

    /** In progress context: watches a socket for input, or gives it another handler. */
    public void register(TcpSocket socket, Handler handler) throws SocketError {
        watch(socket, true, false);
        int descriptor = socket.descriptor();
        if (descriptor >= handlers.length) {
            handlers = Arrays.copyOf(handlers, 2 * descriptor + 1);
        }
        handlers[descriptor] = handler;
    }

    /** From any context: changes what a registered socket is watched for. */
    public synchronized void watch(TcpSocket socket, boolean input, boolean room) throws SocketError {
        int interest = (input ? EPOLLIN : 0) | (room ? EPOLLOUT : 0);
        if (interest != socket.interest) {
            int operation = socket.interest == 0 ? ADD : interest == 0 ? DELETE : MODIFY;
            long event = describe(socket.descriptor(), interest);
            if (EPOLL_CTL.invoke(epoll, operation, socket.descriptor(), event) != 0) {
                check(EPOLL_CTL.call(epoll, operation, socket.descriptor(), event));
            }
            socket.interest = interest;
        }
    }

    private long describe(int descriptor, int interest) {
        change.words().putInt(0, interest).putInt(EVENT_DATA, descriptor);
        return change.address();
    }

    /** In progress context: stops watching. Closing alone would not, while a child process is being started. */
    public synchronized void unregister(TcpSocket socket) {
        int descriptor = socket.descriptor();
        if (socket.interest != 0) {
            EPOLL_CTL.invoke(epoll, DELETE, descriptor, 0);
            socket.interest = 0;
        }
        if (descriptor >= 0 && descriptor < handlers.length) {
            handlers[descriptor] = null;
        }
    }

    /** In progress context: unregisters a socket, and closes it. */
    public void close(TcpSocket socket) {
        unregister(socket);
        socket.close();
    }

    /** Whether the next {@link #select} is likely to find something. */
    public boolean isDue() {
        return due;
    }

    /** In progress context: runs the handlers of the sockets that are ready. */
    public int select() {
        if (due) {
            due = false;
        }
        long count = EPOLL_WAIT.invoke(epoll, readyEvents.address(), MOST_EVENTS, 0);
        int work = 0;
        for (int i = 0; i < count; i++) {
            int descriptor = readyEvents.words().getInt(i * EVENT_SIZE + EVENT_DATA);
            Handler handler = descriptor < handlers.length ? handlers[descriptor] : null;
            work += handler == null ? 0 : handler.ready();
        }
        return work;
    }

    public void arm() {
        armed.set(true);
    }

    /** Sleeps, having been armed. It leaves the events to the next {@link #select}. */
    public void block(long timeoutNanos) {
        synchronized (sleeperEvent) {
            if (!closed) {
                long millis = Math.clamp(Math.ceilDiv(timeoutNanos, NANOS_PER_MILLI), 1, Integer.MAX_VALUE);
                if (armed.get() && EPOLL_WAIT.invoke(epoll, sleeperEvent.address(), 1, millis) > 0) {
                    due = true;
                }
                armed.set(false);
                EVENTFD_READ.invoke(doorbell, sleeperEvent.address(), 0, 0);
            }
        }
    }

    /** From any context. Of several callers, only one pays for the system call. */
    public void wake() {
        if (armed.get() && armed.getAndSet(false)) {
            ring();
        }
    }

    private synchronized void ring() {
        if (!closed) {
            EVENTFD_WRITE.invoke(doorbell, 1, 0, 0);
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            wake();
            closed = true;
        }
        synchronized (sleeperEvent) {
            TcpSocket.CLOSE.callOnce(epoll);
            if (doorbell >= 0) {
                TcpSocket.CLOSE.callOnce(doorbell);
            }
        }
    }
}
