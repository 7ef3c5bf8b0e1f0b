package org.jmca.spml.ikrit;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.component.Log;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.job.SharedMemory.Handle;
import org.jspecify.annotations.Nullable;

/**
 * This PE's {@link Desk}, and those of its neighbours. A PE makes its desk when the first neighbour asks for it. Nobody
 * waits for the answer: until it has come, and for good if a desk cannot be made or mapped, callers copy alone.
 */
final class Desks implements Receiver {
    private static final int QUESTION = 0;
    /** Its four words are a {@link Handle}. */
    private static final int ANSWER = 1;

    private final Log log;
    private final Channel channel;
    private final AtomicReferenceArray<@Nullable Desk> theirs;
    private final BitSet asked = new BitSet();
    private final List<SharedMemory> mapped = new ArrayList<>();
    private volatile @Nullable Desk own;
    private @Nullable Handle ownHandle;

    Desks(Services services) {
        this.log = services.log();
        this.theirs = new AtomicReferenceArray<>(services.job().nPes());
        this.channel = services.network().channel("spml.ikrit.desks", this);
    }

    @Nullable
    Desk own() {
        return own;
    }

    /** A neighbour's desk, or null if it is not known yet. */
    @Nullable
    Desk of(int pe) {
        Desk desk = theirs.get(pe);
        if (desk == null && isFirstQuestion(pe)) {
            channel.post(pe, QUESTION, 0, 0, 0, 0);
        }
        return desk;
    }

    private synchronized boolean isFirstQuestion(int pe) {
        boolean first = !asked.get(pe);
        asked.set(pe);
        return first;
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        try {
            if (kind == QUESTION) {
                answer(source);
            } else {
                theirs.set(source, keep(SharedMemory.open(new Handle(a, b, c, d))));
                log.log(Log.INFO, "PE " + source + " helps with large puts and gets while it waits");
            }
        } catch (IOException e) {
            log.log(Log.INFO, "no copy is shared with PE " + source + ": " + e.getMessage());
        }
    }

    private void answer(int pe) throws IOException {
        Handle handle = ownHandle;
        if (handle == null) {
            SharedMemory memory = SharedMemory.create(Desk.SIZE);
            own = keep(memory);
            ownHandle = handle = memory.handle();
        }
        channel.post(pe, ANSWER, handle.pid(), handle.descriptor(), handle.token(), handle.size());
    }

    private synchronized Desk keep(SharedMemory memory) {
        mapped.add(memory);
        return new Desk(memory.memory());
    }

    /** Call it once progress context has ended. */
    synchronized void close() {
        mapped.forEach(SharedMemory::close);
    }
}
