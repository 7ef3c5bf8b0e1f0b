package org.jmca.core.heap;

import java.nio.file.Path;
import java.util.Locale;
import org.jmca.core.os.HostMemory;
import org.jmca.core.os.ProcessLimits;
import org.jmca.core.wireup.Machine;
import org.jspecify.annotations.Nullable;

/** What may keep this PE from taking more symmetric memory: the user's cap, the machine, and the kernel's limits. */
public final class AllocationLimits {
    private final int myPe;
    private final long maxSize;
    private final Machine machine;
    private final HostMemory hostMemory;
    private final ProcessLimits process;

    /** Reads {@code proc} and {@code sys} under that root. */
    public AllocationLimits(Path root, int myPe, long maxSize, Machine machine) {
        this.myPe = myPe;
        this.maxSize = maxSize;
        this.machine = machine;
        this.hostMemory = new HostMemory(root);
        this.process = new ProcessLimits(root);
    }

    /** Why the heap cannot take an array of this size, with the remedy; or null if it can. */
    @Nullable
    String objection(long size, SymmetricHeap heap, SymmetricHeap.Exposure exposure) {
        String objection = pastCap(size, heap.liveBytes());
        if (objection == null && heap.needsSegment(size)) {
            objection = pastProcessLimits(heap.segmentCount() + 1);
        }
        return objection != null ? objection : pastMemory(heap.growthFor(size, exposure));
    }

    private @Nullable String pastCap(long size, long live) {
        if (size > maxSize) {
            return "memheap_max_size is " + bytes(maxSize) + "; raise it, or ask for less";
        }
        if (size > maxSize - live) {
            return "arrays of " + bytes(live) + " exist already and memheap_max_size is " + bytes(maxSize)
                    + "; raise memheap_max_size, or free other arrays";
        }
        return null;
    }

    /** Neighbours' segments are mapped on first use, which cannot be refused, so there must be room for all of them. */
    private @Nullable String pastProcessLimits(int segments) {
        String objection = process.objection(1 + (machine.pes() - 1L) * segments, 1);
        return objection == null ? null : "PE " + myPe + " " + objection + ", or free other arrays";
    }

    private @Nullable String pastMemory(long growth) {
        if (growth == 0) {
            return null;
        }
        for (HostMemory.Room room : hostMemory.rooms()) {
            int pes = machine.pesSharing(room);
            if (growth > room.bytes() / pes) {
                String giver = room.id().equals(HostMemory.Room.HOST) ? "machine" : "cgroup";
                return "PE " + myPe + "'s " + giver + " can give " + bytes(room.bytes()) + " more"
                        + (pes > 1 ? ", to be shared by " + pes + " PEs" : "") + " (memheap_max_size, "
                        + bytes(maxSize) + ", is not the limit); ask for less, free other arrays, or give each PE a"
                        + " larger share of a machine or cgroup";
            }
        }
        return null;
    }

    static String bytes(long count) {
        return bytes((double) count);
    }

    static String bytes(double count) {
        String[] units = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
        int unit = 0;
        for (; count >= 1024 && unit < units.length - 1; unit++) {
            count /= 1024;
        }
        return String.format(Locale.ROOT, count == Math.rint(count) ? "%.0f %s" : "%.2f %s", count, units[unit]);
    }
}
