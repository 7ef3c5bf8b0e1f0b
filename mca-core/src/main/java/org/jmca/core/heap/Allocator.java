package org.jmca.core.heap;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import org.jmca.component.SetupException;
import org.jmca.core.net.Texts;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.job.Job;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/** Collective allocation: it succeeds on every PE, or throws the same exception on every PE and changes nothing. */
public final class Allocator {
    private static final Reduction LEAST = new Reduction(ElementType.LONG, Operator.MIN);
    private static final long NOBODY = Long.MAX_VALUE;

    private final Job job;
    private final SymmetricHeap heap;
    private final SymmetricHeap.Exposure exposure;
    private final TeamEngine world;
    private final Transfers transfers;
    private final HostMemory hostMemory = new HostMemory(Path.of("/"));
    private final long maxSize;
    private final int pesOnMachine;
    private long count;

    /** An allocation, and its number among the job's. */
    public record Numbered(Allocation memory, long number) {}

    public Allocator(
            Job job,
            SymmetricHeap heap,
            SymmetricHeap.Exposure exposure,
            TeamEngine world,
            Transfers transfers,
            long maxSize,
            int pesOnMachine) {
        this.job = job;
        this.heap = heap;
        this.exposure = exposure;
        this.world = world;
        this.transfers = transfers;
        this.maxSize = maxSize;
        this.pesOnMachine = pesOnMachine;
    }

    public Numbered allocate(CallKind kind, ElementType type, long length) {
        if (length < 0) {
            throw new IllegalArgumentException("an array's length cannot be negative, but is " + length);
        }
        long signature = kind.signature(type, 0);
        long size = length > Long.MAX_VALUE / type.width() ? Long.MAX_VALUE : length * type.width();
        world.enter();
        try {
            // All PEs look before any takes memory: else the first to take would make its neighbours refuse.
            refuseIfAny(signature, length, type, objection(size));
            return new Numbered(take(signature, length, type, size), ++count);
        } finally {
            world.leave();
        }
    }

    public void free(Numbered allocation) {
        allocation.memory().checkAlive();
        world.enter();
        try {
            transfers.quiet();
            world.movements().sync(CallKind.FREE.signature(), allocation.number());
            takeBack(allocation);
        } finally {
            world.leave();
        }
    }

    /** The others have freed theirs, so if this PE cannot, the heaps are no longer alike. */
    private void takeBack(Numbered allocation) {
        try {
            heap.free(allocation.memory(), exposure, true);
        } catch (IllegalStateException inUse) {
            job.fail("it could not free allocation number " + allocation.number() + " (" + inUse.getMessage()
                    + "); finish I/O and native calls on an array's memory before freeing it");
            job.check();
            throw inUse;
        }
    }

    private @Nullable String objection(long size) {
        long live = heap.liveBytes();
        if (size > maxSize) {
            return "memheap_max_size is " + bytes(maxSize) + "; raise it, or ask for less";
        }
        if (size > maxSize - live) {
            return "arrays of " + bytes(live) + " exist already and memheap_max_size is " + bytes(maxSize)
                    + "; raise memheap_max_size, or free other arrays";
        }
        long growth = heap.growthFor(size);
        long available = growth == 0 ? Long.MAX_VALUE : hostMemory.available();
        if (growth > available / pesOnMachine) {
            return "PE " + job.myPe() + "'s machine and its cgroup can give " + bytes(available)
                    + " more, to be shared by "
                    + pesOnMachine + " PEs (memheap_max_size, " + bytes(maxSize)
                    + ", is not the limit); ask for less, free other arrays, or run fewer PEs on each machine";
        }
        return null;
    }

    private Allocation take(long signature, long length, ElementType type, long size) {
        boolean grows = heap.needsSegment(size);
        Allocation memory = null;
        String trouble = null;
        try {
            memory = heap.allocate(size, exposure);
        } catch (IOException | SetupException e) {
            trouble = "on PE " + job.myPe() + ", " + e.getMessage();
        }
        try {
            refuseIfAny(signature, length, type, trouble);
        } catch (RuntimeException refused) {
            if (memory != null) {
                heap.free(memory, exposure, !grows);
            }
            throw refused;
        }
        return Objects.requireNonNull(memory);
    }

    /** An exchange, after which every PE throws with the reason of the lowest PE that has one. */
    private void refuseIfAny(long signature, long length, ElementType type, @Nullable String reason) {
        long first = world.reductions().allReduce(signature, length, reason == null ? NOBODY : job.myPe(), LEAST);
        if (first == NOBODY) {
            return;
        }
        MemorySegment text = MemorySegment.ofArray(new byte[Endpoint.MIN_PAYLOAD]);
        text.copyFrom(Texts.encode(String.valueOf(reason == null || first != job.myPe() ? "" : reason)));
        world.movements().broadcast(text, ElementType.BYTE, (int) first);
        throw job.error("cannot allocate " + length + " " + type.name().toLowerCase(Locale.ROOT) + "s ("
                + bytes((double) length * type.width()) + ") on each PE: "
                + Texts.decode(text, 0, text.byteSize()).replace("\0", ""));
    }

    private static String bytes(long count) {
        return bytes((double) count);
    }

    private static String bytes(double count) {
        String[] units = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
        int unit = 0;
        for (; count >= 1024 && unit < units.length - 1; unit++) {
            count /= 1024;
        }
        return String.format(Locale.ROOT, count == Math.rint(count) ? "%.0f %s" : "%.2f %s", count, units[unit]);
    }
}
