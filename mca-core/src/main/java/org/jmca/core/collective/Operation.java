package org.jmca.core.collective;

import java.lang.foreign.MemorySegment;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of collective moves its data, on checked arguments. Its size decides between three routes, so members
 * whose calls match take the same one:
 *
 * <ul>
 *   <li><em>Inline</em>: {@link #pack} and {@link #unpack} carry it in the exchange's envelope.
 *   <li><em>Through leaders</em>: {@link #up} each level, {@link #across} the top one, and {@link #down} again.
 *   <li><em>Flat</em>: one step on a group of all members in rank order.
 * </ul>
 */
public abstract class Operation {
    /** Merges payloads in which each member has filled in its own part and left the rest zero. */
    public static final Reduction OVERLAY = new Reduction(ElementType.LONG, Operator.OR);

    /** Where leaders save messages but no bytes, their extra copies cost more than that for longer blocks. */
    static final int SMALL_BLOCK = 4096;

    final Workspace workspace;
    final int size;
    final int rank;

    MemorySegment destination = MemorySegment.NULL;
    MemorySegment source = MemorySegment.NULL;
    Reduction reduction = OVERLAY;
    int root;

    Operation(Workspace workspace) {
        this.workspace = workspace;
        this.size = workspace.size;
        this.rank = workspace.rank;
    }

    /** Sets the arguments of the next run. Memory that this member does not use is empty. A copy has no reduction. */
    public final Operation bind(
            MemorySegment destination, MemorySegment source, @Nullable Reduction reduction, int root) {
        this.destination = destination;
        this.source = source;
        this.reduction = reduction == null ? OVERLAY : reduction;
        this.root = root;
        return this;
    }

    /** Lets go of the application's memory. */
    public void release() {
        destination = MemorySegment.NULL;
        source = MemorySegment.NULL;
    }

    /** The size, in bytes, on which members must agree. */
    public long block() {
        return source.byteSize();
    }

    /** The size of the payload that would carry all data. */
    public long inlineBytes() {
        return block() * size;
    }

    /** How payloads merge. */
    public Reduction merging() {
        return OVERLAY;
    }

    /** Adds the source to the payload. One that is neither empty nor as long as the payload is this rank's block of it. */
    public final void pack(Envelope envelope) {
        long bytes = source.byteSize();
        if (bytes == 0 || bytes == inlineBytes()) {
            envelope.carry((int) bytes);
            envelope.payload().copyFrom(source);
        } else {
            envelope.carry((int) inlineBytes());
            MemorySegment.copy(source, 0, envelope.payload(), rank * bytes, bytes);
        }
    }

    /** Takes the result from the merged payload. */
    public void unpack(MemorySegment payload) {
        MemorySegment.copy(payload, 0, destination, 0, destination.byteSize());
    }

    /** Does all that a team of one has to. */
    public void alone() {
        destination.copyFrom(source);
    }

    public abstract Step flat(Group all);

    /** Whether to go through the leaders, in a team that has any. */
    public abstract boolean usesLeaders();

    /** Whether {@link #up} leaves the destination alone, and so may run before all members' calls are known to match. */
    public boolean goesAhead() {
        return true;
    }

    /** The step of a level below the top, before the top one's. */
    public Step up(Level level) {
        return Step.NOTHING;
    }

    /** The step of the top level. */
    public abstract Step across(Level top);

    /** The step of a level below the top, after the top one's. */
    public Step down(Level level) {
        return Step.NOTHING;
    }

    /** Local work that ends the route through leaders. */
    public void afterLeaders() {}

    /** Local work that ends every route. */
    public void complete() {}

    /** Collects the sources of a host in its leader's buffer 0. */
    final Step gatherOnHost(Level level) {
        long bytes = level.index() == 0 ? workspace.placement().local * source.byteSize() : 0;
        return level.group().gather(workspace.buffer(0, bytes), source, 0);
    }

    /** What {@link #gatherOnHost} has collected. A PE that is alone on its host has no such level. */
    final MemorySegment hostSources() {
        int local = workspace.placement().local;
        return local == 1 ? source : workspace.buffer(0, local * source.byteSize());
    }
}
