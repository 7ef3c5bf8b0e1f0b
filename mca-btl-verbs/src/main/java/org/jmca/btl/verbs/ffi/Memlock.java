package org.jmca.btl.verbs.ffi;

import static org.jmca.btl.verbs.ffi.Abi.RLIMIT;
import static org.jmca.btl.verbs.ffi.Abi.RLIMIT_CUR;
import static org.jmca.btl.verbs.ffi.Constants.RLIMIT_MEMLOCK;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jmca.spi.job.KernelFile;
import org.jmca.spi.job.NativeFunction;

/**
 * The process's limit on locked memory (RLIMIT_MEMLOCK), against which the kernel counts registrations and queues.
 *
 * @param limit in bytes, or negative if there is none
 * @param used the bytes that adapters hold already
 */
public record Memlock(long limit, long used) {
    private static final long PAGE = 4096;

    public static Memlock current() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limit = RLIMIT.allocate(arena);
            long _ = NativeFunction.ofInt("getrlimit").call(RLIMIT_MEMLOCK, limit.address());
            return new Memlock(RLIMIT_CUR.get(limit), pinned());
        }
    }

    private static long pinned() {
        String kibibytes = KernelFile.readOrEmpty(Path.of("/proc/self/status")).field("VmPin:");
        return 1024 * Long.parseLong("0" + kibibytes.replaceAll("\\D", ""));
    }

    /** Whether locking so many more bytes would pass the limit. A range that is not aligned takes a page more. */
    public boolean forbids(long bytes) {
        return limit >= 0 && used + bytes + PAGE > limit;
    }

    public String explain(long bytes) {
        return "the limit on locked memory (memlock) is " + limit / 1024 + " KiB, and this PE needs at least "
                + Math.ceilDiv(used + bytes + PAGE, 1024)
                + " KiB. Raise it with 'ulimit -l unlimited' (for a service or"
                + " under Slurm, LimitMEMLOCK=infinity; in Docker, --ulimit memlock=-1), or do without RDMA:"
                + " --mca btl ^verbs";
    }
}
