package org.jmca.core.heap;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import org.jmca.component.SetupException;
import org.jmca.core.team.CallKind;
import org.jmca.core.team.TeamEngine;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** Collective allocation: it succeeds on every PE, or throws the same exception on every PE and changes nothing. */
public final class Allocator {
    private static final Reduction LEAST = new Reduction(ElementType.LONG, Operator.MIN);
    private static final long NOBODY = Long.MAX_VALUE;

    private final Job job;
    private final SymmetricHeap heap;
    private final SymmetricHeap.Exposure exposure;
    private final TeamEngine world;
    private final AllocationLimits limits;
    private final Deallocator deallocator;
    private long count;

    public Allocator(
            Job job,
            Progress progress,
            SymmetricHeap heap,
            SymmetricHeap.Exposure exposure,
            TeamEngine world,
            Ordering ordering,
            AllocationLimits limits) {
        this.job = job;
        this.heap = heap;
        this.exposure = exposure;
        this.world = world;
        this.limits = limits;
        this.deallocator = new Deallocator(job, progress, heap, exposure, world, ordering);
    }

    public Allocation allocate(CallKind kind, ElementType type, long length) {
        if (length < 0) {
            throw new IllegalArgumentException("an array's length cannot be negative, but is " + length);
        }
        long signature = kind.signature(type, 0);
        long size = length > Long.MAX_VALUE / type.width() ? Long.MAX_VALUE : length * type.width();
        try (var _ = world.enter()) {
            // All PEs look before any takes memory: else the first to take would make its neighbours refuse.
            refuseIfAny(signature, length, type, limits.objection(size, heap, exposure));
            Allocation memory = take(signature, length, type, size);
            memory.number = ++count;
            return memory;
        }
    }

    public void free(Allocation array) {
        array.checkAlive();
        try (var _ = world.enter()) {
            deallocator.free(array);
        }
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
        byte[] text = reason == null ? new byte[0] : reason.getBytes(StandardCharsets.UTF_8);
        long peAndLength = reason == null ? NOBODY : (long) job.myPe() << Integer.SIZE | text.length;
        long first = world.reductions().allReduce(signature, length, peAndLength, LEAST);
        if (first != NOBODY) {
            throw job.error("cannot allocate " + length + " " + type.name().toLowerCase(Locale.ROOT) + "s ("
                    + AllocationLimits.bytes((double) length * type.width()) + ") on each PE: "
                    + world.data().shareReason(text, (int) first, (int) (first >> Integer.SIZE)));
        }
    }
}
