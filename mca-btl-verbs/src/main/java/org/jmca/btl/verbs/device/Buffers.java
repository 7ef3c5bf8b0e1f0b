package org.jmca.btl.verbs.device;

import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.datapath.MessageHeader;
import org.jmca.btl.verbs.ffi.Constants;

/** One device's registered buffers. They are one registration, so that a refusal can name the whole need. */
public final class Buffers {
    private static final int CACHE_LINE = 64;
    private static final int PAGE = 4096;

    /** For messages that arrive. */
    public final BufferPool receives;
    /** For messages that leave, and for small puts and gets. */
    public final BufferPool sends;
    /** For large puts and gets of memory that is not registered. */
    public final BufferPool bounces;
    /** For the results of atomics, and for signalled requests that need no buffer. */
    public final BufferPool words;
    /** For the results of non-fetching atomics, which are discarded. */
    public final BufferPool sink;

    private final MemorySegment memory;
    private final int localKey;
    private final int datagrams;
    private long used;

    Buffers(Device device, QueueSizes sizes, Settings settings) {
        int message = Math.ceilDiv(MessageHeader.SIZE + settings.maxPayload(), CACHE_LINE) * CACHE_LINE;
        datagrams = sizes.datagrams();
        long total = (long) (sizes.receives() + sizes.sends()) * message
                + (long) sizes.bounces() * settings.bounceSize()
                + (sizes.words() + 1L) * Long.BYTES
                + (long) sizes.ports() * datagrams * (DatagramPort.OUTGOING_SIZE + DatagramPort.INCOMING_SIZE);
        memory = device.arena.allocate(total, PAGE);
        localKey =
                device.pin("buffers", memory, Constants.IBV_ACCESS_LOCAL_WRITE).localKey();
        receives = carve(sizes.receives(), message);
        sends = carve(sizes.sends(), message);
        bounces = carve(sizes.bounces(), settings.bounceSize());
        words = carve(sizes.words(), Long.BYTES);
        sink = carve(1, Long.BYTES);
    }

    /** Hands out the buffers of one port and direction. */
    BufferPool takeDatagrams(int size) {
        return carve(datagrams, size);
    }

    /** The pool for a put or get of so many bytes. */
    public BufferPool fitting(int length) {
        return length <= sends.size ? sends : bounces;
    }

    private BufferPool carve(int count, int size) {
        MemorySegment part = memory.asSlice(used, (long) count * size);
        used += part.byteSize();
        return new BufferPool(part, size, localKey);
    }
}
