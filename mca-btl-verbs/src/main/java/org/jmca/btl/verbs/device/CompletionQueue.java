package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;

import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.ffi.Ibverbs;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.job.NativeFunction;

/** A device's one completion queue, read like a cursor in progress context, and the channel that announces it. */
public final class CompletionQueue {
    private static final int BATCH = 16;

    private final Device device;
    private final NativeFunction poll;
    private final NativeFunction requestNotification;
    private final MemorySegment entries;
    private final MemorySegment eventOutput;
    private final long channel;
    public final long handle;
    private int fetched;
    private int next;
    private long current;

    CompletionQueue(Device device, int capacity) {
        Ibverbs verbs = device.verbs;
        this.device = device;
        poll = device.function(CONTEXT_POLL_CQ);
        requestNotification = device.function(CONTEXT_REQ_NOTIFY_CQ);
        entries = WC.allocate(device.arena, BATCH);
        eventOutput = device.arena.allocate(2L * Long.BYTES, Long.BYTES);
        channel = device.create(
                "create a completion channel",
                null,
                () -> verbs.ibv_create_comp_channel(device.context),
                verbs::ibv_destroy_comp_channel);
        handle = device.create(
                "create a completion queue",
                DEVICE_ATTR_MAX_CQ,
                () -> verbs.ibv_create_cq(device.context, capacity, 0, channel, 0),
                verbs::ibv_destroy_cq);
    }

    /** Takes a batch from the device, unless some of the last one is unread. Returns whether there is any to read. */
    public boolean fetch() {
        if (next == fetched) {
            int count = (int) poll.invoke(handle, BATCH, entries.address(), 0);
            if (count < 0) {
                throw new VerbsException("cannot poll the completion queue of " + device.name);
            }
            fetched = count;
            next = 0;
        }
        return next < fetched;
    }

    /** Moves to the batch's next completion, if it has one. */
    public boolean advance() {
        if (next == fetched) {
            return false;
        }
        current = (long) next++ * WC.size();
        return true;
    }

    public long id() {
        return WC_ID.get(entries, current);
    }

    public int status() {
        return (int) WC_STATUS.get(entries, current);
    }

    public int length() {
        return (int) WC_BYTE_LEN.get(entries, current);
    }

    public int immediate() {
        return (int) WC_IMM_DATA.get(entries, current);
    }

    public int queuePair() {
        return (int) WC_QP_NUM.get(entries, current);
    }

    public String describeStatus() {
        return device.verbs.ibv_wc_status_str(status()) + " (status " + status() + ", vendor error 0x"
                + Long.toHexString(WC_VENDOR_ERR.get(entries, current)) + ")";
    }

    /** Asks for an event at the next completion. Returns false if a completion is waiting: it raises no event. */
    public boolean arm() {
        device.check("arm the completion queue", requestNotification.invoke(handle, 0, 0, 0));
        return !fetch();
    }

    /** The file descriptor that is readable when there is an event. */
    public int descriptor() {
        return (int) CHANNEL_FD.at(channel);
    }

    /** On the progress thread: consumes the event that {@link #descriptor} has announced. */
    public void consumeEvent() {
        long output = eventOutput.address();
        device.checkErrno(
                "read the completion channel", device.verbs.ibv_get_cq_event(channel, output, output + Long.BYTES));
        device.verbs.ibv_ack_cq_events(handle, 1);
    }
}
