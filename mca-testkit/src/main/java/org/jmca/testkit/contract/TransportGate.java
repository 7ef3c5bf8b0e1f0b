package org.jmca.testkit.contract;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Transport;
import org.jspecify.annotations.Nullable;

/** Stands between core and one PE's transport, and decides which of core's calls get through. */
final class TransportGate {
    private static final long NAP_NANOS = 200_000;

    enum Position {
        OPEN,
        /** Only {@code flush} gets through of the calls that make progress. */
        FLUSH_ONLY,
        /** None of those does, as in a paused process. */
        SHUT,
        /** It asks {@code drained} before each poll and flush, and shuts as soon as that is true. */
        OPEN_UNTIL_DRAINED,
        /** Shut, and messages vanish, so that no notice of this PE's end reaches a peer. */
        DEAD
    }

    private volatile Position position = Position.OPEN;
    private volatile boolean askedDrained;

    /** Whether the last {@code arm} got through. Only the progress thread uses it. */
    private boolean armed;

    /** What core gets in place of the transport. */
    Transport around(Transport transport) {
        return proxy(Transport.class, (_, method, arguments) -> switch (method.getName()) {
            case "endpoint" -> around(transport.endpoint((int) arguments[0]));
            case "poll" -> poll(transport);
            case "flush" -> flush(transport);
            case "arm" -> arm(transport);
            case "block" -> block(transport, (long) arguments[0]);
            case "drained" -> position == Position.DEAD || transport.drained();
            default -> call(transport, method, arguments);
        });
    }

    /** Returns once no poll or flush that passed in the old position is still under way. */
    synchronized void set(Position next) {
        position = next;
    }

    Position position() {
        return position;
    }

    boolean hasAskedDrained() {
        return askedDrained;
    }

    private Endpoint around(Endpoint endpoint) {
        return proxy(Endpoint.class, (_, method, arguments) -> switch (method.getName()) {
            case "trySend" ->
                position == Position.DEAD || (boolean) Objects.requireNonNull(call(endpoint, method, arguments));
            case "watch" -> position == Position.OPEN ? call(endpoint, method, arguments) : null;
            default -> call(endpoint, method, arguments);
        });
    }

    private synchronized int poll(Transport transport) {
        return isOpen(transport) ? transport.poll() : 0;
    }

    private synchronized @Nullable Object flush(Transport transport) {
        if (isOpen(transport) || position == Position.FLUSH_ONLY) {
            transport.flush();
        }
        return null;
    }

    private synchronized boolean arm(Transport transport) {
        armed = position == Position.OPEN;
        return !armed || transport.arm();
    }

    private boolean isOpen(Transport transport) {
        if (position == Position.OPEN_UNTIL_DRAINED) {
            position = transport.drained() ? Position.SHUT : position;
            askedDrained = true;
        }
        return position == Position.OPEN || position == Position.OPEN_UNTIL_DRAINED;
    }

    private @Nullable Object block(Transport transport, long timeoutNanos) {
        if (armed) {
            transport.block(timeoutNanos);
        } else {
            LockSupport.parkNanos(NAP_NANOS);
        }
        return null;
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    static @Nullable Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNullElse(e.getCause(), e);
        }
    }
}
