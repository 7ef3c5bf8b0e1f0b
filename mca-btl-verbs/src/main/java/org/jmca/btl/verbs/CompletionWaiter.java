package org.jmca.btl.verbs;

import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.Device;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.component.Log;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.NativeFunction;

/** Where the progress thread sleeps: on an eventfd that wakes it, and on each adapter's completion channel and event queue. */
final class CompletionWaiter {
    private static final NativeFunction PPOLL = NativeFunction.ofInt("ppoll");
    private static final NativeFunction EVENTFD_WRITE = NativeFunction.ofInt("eventfd_write");
    private static final NativeFunction EVENTFD_READ = NativeFunction.ofInt("eventfd_read");
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final List<Adapter> adapters;
    private final Job job;
    private final Log log;
    private final long eventfd;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment descriptors;
    private final MemorySegment timeout;
    private final MemorySegment counter;
    private final MemorySegment event;
    /** Held while sleeping, so that {@link #close} can wait for the sleeper. This object's monitor guards the eventfd. */
    private final Object sleeping = new Object();

    private volatile boolean closed;

    CompletionWaiter(List<Adapter> adapters, Job job, Log log) {
        this.adapters = adapters;
        this.job = job;
        this.log = log;
        eventfd = NativeFunction.ofInt("eventfd").call(0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (eventfd < 0) {
            throw new VerbsException("cannot create an eventfd: " + NativeFunction.describe(eventfd));
        }
        descriptors = POLLFD.allocate(arena, 1 + 2 * adapters.size());
        timeout = TIMESPEC.allocate(arena);
        counter = arena.allocate(Long.BYTES, Long.BYTES);
        event = ASYNC_EVENT.allocate(arena);
        watch(0, eventfd);
        for (int i = 0; i < adapters.size(); i++) {
            watch(2 * i + 1, adapters.get(i).completions.descriptor());
            watch(2 * i + 2, CONTEXT_ASYNC_FD.at(adapters.get(i).device.context));
        }
    }

    private void watch(int index, long descriptor) {
        MemorySegment entry = descriptors.asSlice((long) index * POLLFD.size());
        POLLFD_FD.set(entry, descriptor);
        POLLFD_EVENTS.set(entry, POLLIN);
    }

    void sleep(long nanos) {
        synchronized (sleeping) {
            if (closed) {
                return;
            }
            TIMESPEC_SEC.set(timeout, Math.max(0, nanos) / SECOND);
            TIMESPEC_NSEC.set(timeout, Math.max(0, nanos) % SECOND);
            if (PPOLL.invoke(descriptors.address(), 1 + 2L * adapters.size(), timeout.address(), 0) <= 0) {
                return;
            }
            if (readable(0)) {
                EVENTFD_READ.invoke(eventfd, counter.address(), 0, 0);
            }
            for (int i = 0; i < adapters.size(); i++) {
                consume(2 * i + 1, adapters.get(i));
                consume(2 * i + 2, adapters.get(i));
            }
        }
    }

    private void consume(int index, Adapter adapter) {
        if (!readable(index)) {
            return;
        }
        try {
            if (index % 2 == 1) {
                adapter.completions.consumeEvent();
            } else {
                deviceEvent(adapter.device);
            }
        } catch (VerbsException e) {
            // Stop polling this descriptor, whose error would make every later ppoll return at once.
            watch(index, -1);
            job.fail(e.getMessage());
        }
    }

    /** An error counts too, as when the device has been removed: reading then says what it is. */
    private boolean readable(int index) {
        return POLLFD_REVENTS.get(descriptors, (long) index * POLLFD.size()) != 0;
    }

    private void deviceEvent(Device device) {
        device.checkErrno("read an event", device.verbs.ibv_get_async_event(device.context, event.address()));
        int type = ASYNC_EVENT_TYPE.getInt(event);
        device.verbs.ibv_ack_async_event(event.address());
        String report = device.name + " reports: " + device.verbs.ibv_event_type_str(type);
        switch (type) {
            case IBV_EVENT_DEVICE_FATAL, IBV_EVENT_CQ_ERR, IBV_EVENT_SRQ_ERR, IBV_EVENT_QP_FATAL -> job.fail(report);
            case IBV_EVENT_PORT_ERR -> log.warn(report);
            default -> log.log(Log.INFO, report);
        }
    }

    synchronized void wake() {
        if (!closed) {
            EVENTFD_WRITE.invoke(eventfd, 1, 0, 0);
        }
    }

    /** Once it returns, no thread is asleep here or touches an adapter from here. */
    void close() {
        synchronized (this) {
            wake();
            closed = true;
        }
        synchronized (sleeping) {
            long _ = NativeFunction.ofInt("close").callOnce(eventfd);
            arena.close();
        }
    }
}
