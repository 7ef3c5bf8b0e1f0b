package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/** Equal blocks between all members. Through leaders, all that goes from one host to another is one message. */
public final class AllToAll extends Operation {
    public AllToAll(Workspace workspace) {
        super(workspace);
    }

    @Override
    public long block() {
        return source.byteSize() / size;
    }

    @Override
    public long inlineBytes() {
        return source.byteSize() * size;
    }

    @Override
    public void unpack(MemorySegment payload) {
        long block = block();
        for (long member = 0; member < size; member++) {
            MemorySegment.copy(payload, (member * size + rank) * block, destination, member * block, block);
        }
    }

    @Override
    public Step flat(Group all) {
        return all.evenAllToAll(destination, source, workspace.each(block()));
    }

    @Override
    public boolean usesLeaders() {
        return workspace.hasTwoLevels()
                && block() <= SMALL_BLOCK
                && workspace.placement().widest * source.byteSize() <= Workspace.MAX_BUFFER;
    }

    @Override
    public Step up(Level level) {
        return gatherOnHost(level);
    }

    /** A message holds its blocks by sender, and then by receiver. */
    @Override
    public Step across(Level top) {
        Placement placement = workspace.placement();
        MemorySegment sources = hostSources();
        MemorySegment outgoing = hostBuffer(1);
        long block = block();
        long at = 0;
        for (int[] receivers : placement.hosts) {
            for (long sender = 0; sender < placement.local; sender++) {
                for (int receiver : receivers) {
                    MemorySegment.copy(sources, (sender * size + receiver) * block, outgoing, at, block);
                    at += block;
                }
            }
        }
        long[] sizes = placement.sizes(placement.local * block);
        return placement.widest * placement.hosts.length == size
                ? top.group().evenAllToAll(hostBuffer(0), outgoing, sizes)
                : top.group().allToAll(hostBuffer(0), outgoing, sizes, sizes);
    }

    @Override
    public Step down(Level level) {
        return level.group()
                .scatter(destination, level.index() == 0 ? sortByReceiver(hostBuffer(1)) : MemorySegment.NULL, 0);
    }

    @Override
    public void afterLeaders() {
        if (workspace.placement().local == 1) {
            sortByReceiver(destination);
        }
    }

    private MemorySegment sortByReceiver(MemorySegment sorted) {
        Placement placement = workspace.placement();
        MemorySegment incoming = hostBuffer(0);
        long block = block();
        long at = 0;
        for (int[] senders : placement.hosts) {
            for (int sender : senders) {
                for (long receiver = 0; receiver < placement.local; receiver++) {
                    MemorySegment.copy(incoming, at, sorted, (receiver * size + sender) * block, block);
                    at += block;
                }
            }
        }
        return sorted;
    }

    private MemorySegment hostBuffer(int which) {
        return workspace.buffer(which, workspace.placement().local * source.byteSize());
    }
}
