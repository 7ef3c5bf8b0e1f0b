package org.jmca.bcol.sm;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.SharedMemory;
import org.jspecify.annotations.Nullable;

/**
 * Gives each group a board in shared memory. Member 0 creates it and tells the others where it is. The kernel frees it
 * when the last member has let go, so members can close a team without waiting for each other.
 */
final class SmCollectives implements Collectives {
    private final Job job;
    private final Network network;
    private final Heap heap;
    private final Log log;
    private final long stageSize;
    private final Channel channel;
    private final Map<Long, SharedMemory.Handle> offers = new ConcurrentHashMap<>();
    private final Set<SharedMemory> mapped = new HashSet<>();
    private boolean closed;

    SmCollectives(Context context, long stageSize) {
        this.job = context.get(Job.class);
        this.network = context.get(Network.class);
        this.heap = context.get(Heap.class);
        this.log = context.log();
        this.stageSize = stageSize;
        this.channel = network.channel("bcol.sm", (_, _, id, file, token, size, _, _, _) -> {
            offers.put(id, new SharedMemory.Handle(file >>> Integer.SIZE, (int) file, token, size));
        });
    }

    @Override
    public boolean serves(List<Integer> pes) {
        for (int pe : pes) {
            if (!network.endpoint(pe).isMapped()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean reducesShorts() {
        return true;
    }

    @Override
    public Group join(long id, List<Integer> pes) {
        return new SmGroup(new Board(this, id, pes, pes.indexOf(job.myPe()), stageSize), id, log);
    }

    SharedMemory offer(long id, List<Integer> pes, long size) {
        try {
            SharedMemory board = keep(SharedMemory.create(size));
            SharedMemory.Handle handle = board.handle();
            for (int pe : pes.subList(1, pes.size())) {
                channel.post(pe, 0, id, handle.pid() << Integer.SIZE | handle.descriptor(), handle.token(), size);
            }
            return board;
        } catch (IOException e) {
            throw job.error("bcol/sm " + e.getMessage() + "; close the teams that are no longer needed");
        }
    }

    /** Returns null until member 0's offer has come. */
    @Nullable
    SharedMemory accept(long id, int owner) {
        SharedMemory.Handle handle = offers.remove(id);
        if (handle == null) {
            return null;
        }
        try {
            return keep(SharedMemory.open(handle));
        } catch (IOException e) {
            if (handle.isOffered()) {
                throw job.error("bcol/sm " + e.getMessage() + "; close the teams that are no longer needed");
            }
            job.peerFailed(owner, "its shared memory is out of PE " + job.myPe() + "'s reach: " + e.getMessage());
            return null;
        }
    }

    long locate(MemorySegment memory) {
        return heap.locate(memory);
    }

    MemorySegment segmentAt(int pe, long location) {
        return network.map(pe, Heap.segmentOf(location));
    }

    void release(SharedMemory board) {
        synchronized (this) {
            mapped.remove(board);
        }
        board.close();
    }

    synchronized void close() {
        closed = true;
        mapped.forEach(SharedMemory::close);
        mapped.clear();
    }

    private synchronized SharedMemory keep(SharedMemory board) {
        if (closed) {
            board.close();
        } else {
            mapped.add(board);
        }
        return board;
    }
}
