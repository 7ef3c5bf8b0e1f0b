package org.jmca.core.net;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jmca.core.net.PeerQueue.Posted;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** A PE's endpoint to itself. */
final class Loopback implements Endpoint, Progress.Task {
    private static final int MAX_PAYLOAD = 16 * 1024;
    private static final int CAPACITY = 32;

    private final int myPe;
    private final Heap heap;
    private final Progress progress;
    private final Receiver receiver;
    private final Queue<Posted> queue = new ArrayBlockingQueue<>(CAPACITY);
    private volatile boolean hasMail;
    private @Nullable Arena arena;
    private @Nullable MemorySegment buffer;

    Loopback(int myPe, Heap heap, Progress progress, Receiver receiver) {
        this.myPe = myPe;
        this.heap = heap;
        this.progress = progress;
        this.receiver = receiver;
    }

    @Override
    public int maxPayload() {
        return MAX_PAYLOAD;
    }

    @Override
    public boolean trySend(int tag, long a, long b, long c, long d, MemorySegment payload, long offset, int length) {
        MemorySegment copy = MemorySegment.ofArray(new byte[length]).copyFrom(payload.asSlice(offset, length));
        if (!queue.offer(new Posted(tag, a, b, c, d, copy, 0, length, 0))) {
            return false;
        }
        hasMail = true;
        progress.runSoon();
        return true;
    }

    @Override
    public boolean isMapped() {
        return true;
    }

    @Override
    public MemorySegment map(int segment) {
        return Objects.requireNonNull(heap.segment(segment), "no such heap segment");
    }

    @Override
    public void watch() {}

    @Override
    public int run() {
        return hasMail ? deliver() : 0;
    }

    @Override
    public boolean runsOnRequest() {
        return true;
    }

    @Override
    public boolean pending() {
        return hasMail;
    }

    /** Call it once nothing runs in progress context. */
    void close() {
        queue.clear();
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }

    private int deliver() {
        hasMail = false;
        if (buffer == null) {
            arena = Arena.ofShared();
            buffer = arena.allocate(MAX_PAYLOAD, Long.BYTES);
        }
        int count = queue.size();
        for (int i = 0; i < count; i++) {
            Posted m = queue.remove();
            buffer.copyFrom(m.payload());
            receiver.receive(myPe, m.tag(), m.a(), m.b(), m.c(), m.d(), buffer, 0, m.length());
        }
        return count;
    }
}
