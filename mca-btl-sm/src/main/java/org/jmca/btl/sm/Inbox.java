package org.jmca.btl.sm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jmca.spi.job.Futex;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.job.SharedMemory.Handle;
import org.jspecify.annotations.Nullable;

/**
 * The shared memory through which one PE is reached, as its owner or a peer sees it. Only touched pages take room.
 *
 * <pre>
 * | doorbell | senders so far | closed | heap segments' handles | a flag for each PE | a ring for each PE |
 * </pre>
 */
final class Inbox implements AutoCloseable {
    /** Keeps words with different writers apart, also from the prefetcher that fetches cache lines in pairs. */
    static final int SPACING = 128;

    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle LONG = JAVA_LONG.varHandle();
    private static final long DOORBELL = 0;
    private static final long SENDERS = SPACING;
    private static final long CLOSED = 2 * SPACING;
    private static final long SEGMENTS = 3 * SPACING;
    private static final long SEGMENT_ENTRY = 3 * Long.BYTES;
    private static final long FLAGS = SEGMENTS + Heap.MAX_SEGMENTS * SEGMENT_ENTRY;
    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;

    private final SharedMemory shared;
    private final MemorySegment memory;
    private final Shape shape;

    /** What fixes the layout. It is the same for all inboxes of a job. */
    record Shape(int nPes, int ringCapacity) {
        private long ringOffset(int pe) {
            long first = Math.ceilDiv(FLAGS + (long) nPes * Integer.BYTES, SPACING) * SPACING;
            return first + pe * Ring.footprint(ringCapacity);
        }
    }

    private Inbox(SharedMemory shared, Shape shape) {
        this.shared = shared;
        this.memory = shared.memory();
        this.shape = shape;
    }

    static Inbox create(Shape shape) throws IOException {
        return new Inbox(SharedMemory.create(shape.ringOffset(shape.nPes())), shape);
    }

    static Inbox open(Handle handle, Shape shape) throws IOException {
        return new Inbox(SharedMemory.open(handle), shape);
    }

    Handle handle() {
        return shared.handle();
    }

    Shape shape() {
        return shape;
    }

    /** For a peer: starts to use its ring. The flag comes first, so that dying in between holds up no other sender. */
    Ring.Writer join(int pe) {
        INT.setRelease(memory, flag(pe), 1);
        int _ = (int) INT.getAndAdd(memory, SENDERS, 1);
        return new Ring.Writer(ring(pe));
    }

    /** A number that changes when a peer has joined. */
    int senders() {
        return (int) INT.getAcquire(memory, SENDERS);
    }

    boolean hasJoined(int pe) {
        return (int) INT.getAcquire(memory, flag(pe)) != 0;
    }

    Ring.Reader reader(int pe) {
        return new Ring.Reader(ring(pe), pe);
    }

    /** For the owner: asks to be woken. It must look at the rings once more before it sleeps. */
    void arm() {
        INT.setRelease(memory, DOORBELL, ASLEEP);
        VarHandle.fullFence();
    }

    void sleep(long timeoutNanos) {
        Futex.await(memory, DOORBELL, ASLEEP, timeoutNanos);
    }

    void disarm() {
        INT.setRelease(memory, DOORBELL, AWAKE);
    }

    /** Wakes the owner if it has armed. Of several callers, only one pays for the system call. */
    void wake() {
        VarHandle.fullFence();
        if ((int) INT.getAcquire(memory, DOORBELL) == ASLEEP && INT.compareAndSet(memory, DOORBELL, ASLEEP, AWAKE)) {
            Futex.wake(memory, DOORBELL);
        }
    }

    void publish(int segment, Handle handle) {
        long entry = entry(segment);
        memory.set(JAVA_LONG, entry + 8, handle.descriptor());
        memory.set(JAVA_LONG, entry + 16, handle.token());
        LONG.setRelease(memory, entry, handle.size());
    }

    void retract(int segment) {
        LONG.setRelease(memory, entry(segment), 0L);
    }

    /** The handle of one of the owner's heap segments, or null if it has none of that id. */
    @Nullable
    Handle segment(int segment) {
        long entry = entry(segment);
        long size = (long) LONG.getAcquire(memory, entry);
        return size == 0
                ? null
                : new Handle(handle().pid(), memory.get(JAVA_LONG, entry + 8), memory.get(JAVA_LONG, entry + 16), size);
    }

    /** For the owner: lets peers tell that it left of its own accord. */
    void markClosed() {
        INT.setRelease(memory, CLOSED, 1);
    }

    boolean isClosed() {
        return (int) INT.getAcquire(memory, CLOSED) != 0;
    }

    @Override
    public void close() {
        shared.close();
    }

    private MemorySegment ring(int pe) {
        return memory.asSlice(shape.ringOffset(pe), Ring.footprint(shape.ringCapacity()));
    }

    private static long flag(int pe) {
        return FLAGS + (long) pe * Integer.BYTES;
    }

    private static long entry(int segment) {
        return SEGMENTS + segment * SEGMENT_ENTRY;
    }
}
