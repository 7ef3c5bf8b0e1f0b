package org.jmca.spml.ikrit;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jmca.component.Log;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.job.SharedMemory.Handle;
import org.jspecify.annotations.Nullable;

/**
 * This PE's {@link Desk}, and those of its neighbours. A PE makes its desk when the first neighbour asks for it. Nobody
 * waits for the answer: until it has come, callers copy alone.
 */
final class Desks implements Receiver {
    private static final int QUESTION = 0;
    /** Its four words are a {@link Handle}. */
    private static final int ANSWER = 1;

    /** A message that finds no room is dropped, since one in a queue could hold up a close. So callers ask again. */
    private static final int COPIES_PER_QUESTION = 256;

    private final Log log;
    private final Channel channel;
    private final AtomicReferenceArray<@Nullable Desk> theirs;
    private final AtomicIntegerArray copiesAlone;
    private final List<SharedMemory> mapped = new ArrayList<>();
    private volatile @Nullable Desk own;
    private @Nullable Handle ownHandle;

    Desks(Services services) {
        this.log = services.log();
        this.theirs = new AtomicReferenceArray<>(services.job().nPes());
        this.copiesAlone = new AtomicIntegerArray(services.job().nPes());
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
        if (desk == null && copiesAlone.getAndIncrement(pe) % COPIES_PER_QUESTION == 0) {
            channel.trySend(pe, QUESTION, 0, 0, 0, 0, MemorySegment.NULL, 0, 0);
        }
        return desk;
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        try {
            if (kind == QUESTION) {
                answer(source);
            } else if (theirs.get(source) == null) {
                theirs.set(source, keep(SharedMemory.open(new Handle(a, b, c, d))));
                log.log(Log.INFO, "offering PE " + source + " a share of large puts and gets from now on");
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
        channel.trySend(
                pe, ANSWER, handle.pid(), handle.descriptor(), handle.token(), handle.size(), MemorySegment.NULL, 0, 0);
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
