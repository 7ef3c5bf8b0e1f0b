package org.jmca.spi.job;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongBinaryOperator;
import org.jmca.core.os.Arenas;
import org.jmca.core.os.Libc;

/**
 * Zeroed memory that other processes of this user and machine can map. It is a memfd, opened through its creator's
 * {@code /proc/PID/fd}: it has no name in any file system, so nothing is left when the processes die, and the size of
 * {@code /dev/shm} does not matter. A page takes room once it is touched.
 */
public final class SharedMemory implements AutoCloseable {
    private static final int MFD_CLOEXEC = 1;
    private static final int O_RDWR_CLOEXEC = 2 | 0x80000;
    private static final int PROT_READ_WRITE = 3;
    private static final int MAP_SHARED = 1;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
    private static final int PUNCH_HOLE_KEEP_SIZE = 3;
    private static final long HUGE_PAGE = 2L << 20;
    private static final int ENOMEM = 12;
    private static final int NO_DESCRIPTOR = -1;

    /** On older kernels any signal undoes an fallocate, so each must be far shorter than a profiler's interval. */
    private static final long RESERVED_AT_ONCE = 256 << 10;

    private final Handle handle;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment memory;
    private final AtomicInteger descriptor = new AtomicInteger(NO_DESCRIPTOR);

    /**
     * What another process needs to {@link #open} the memory. Four words, so that it fits an active message.
     *
     * @param pid the creator's process id
     * @param descriptor the creator's file descriptor
     * @param token a random number that tells the memory from a later file with the same descriptor
     * @param size in bytes
     */
    public record Handle(long pid, long descriptor, long token, long size) {
        /**
         * Whether the creator still offers the memory to this process. That ends when it seals or closes it, and as
         * soon as it dies: neither a zombie nor a new process with its pid counts.
         */
        public boolean isOffered() {
            try {
                return isFileOf(this, path(this));
            } catch (IOException gone) {
                return false;
            }
        }
    }

    private SharedMemory(Handle handle, long file) throws IOException {
        long size = handle.size();
        long address = Libc.MMAP.call(hugePageBoundary(size), size, PROT_READ_WRITE, MAP_SHARED, file, 0);
        if (address == -ENOMEM) {
            throw new IOException("cannot map " + size + " bytes: this process is out of mappings or address space;"
                    + " raise `sysctl vm.max_map_count` or `ulimit -v`");
        }
        checked("map " + size + " bytes", address);
        this.handle = handle;
        this.memory = MemorySegment.ofAddress(address).reinterpret(size, arena, _ -> Libc.MUNMAP.call(address, size));
    }

    /** A free place at which huge pages can be mapped, as a hint: if another thread takes it, the kernel finds one. */
    private static long hugePageBoundary(long size) {
        long room = size < HUGE_PAGE ? -1 : Libc.MMAP.call(0, size + HUGE_PAGE, 0, MAP_PRIVATE_ANONYMOUS, -1, 0);
        if (room < 0) {
            return 0;
        }
        Libc.MUNMAP.call(room, size + HUGE_PAGE);
        return (room + HUGE_PAGE - 1) & -HUGE_PAGE;
    }

    /** Creates and maps memory of a positive size. */
    public static SharedMemory create(long size) throws IOException {
        long token = ThreadLocalRandom.current().nextLong();
        long file;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(nameOf(token));
            file = checked("create shared memory", Libc.MEMFD_CREATE.call(name.address(), MFD_CLOEXEC));
        }
        try {
            checked("size shared memory to " + size + " bytes", Libc.FTRUNCATE.call(file, size));
            var created = new SharedMemory(new Handle(ProcessHandle.current().pid(), file, token, size), file);
            created.descriptor.set((int) file);
            return created;
        } catch (IOException e) {
            Libc.CLOSE.call(file);
            throw e;
        }
    }

    /**
     * Maps memory whose creator has not closed it. The mapping outlives the creator.
     *
     * @throws IOException if the creator has closed it or ended, or its descriptors are closed to this process
     */
    public static SharedMemory open(Handle handle) throws IOException {
        String path = path(handle);
        long file;
        try (Arena arena = Arena.ofConfined()) {
            file = checked(
                    "open " + path, Libc.OPEN.call(arena.allocateFrom(path).address(), O_RDWR_CLOEXEC));
        }
        try {
            if (!isFileOf(handle, "/proc/self/fd/" + file)) {
                throw new IOException("cannot open " + path + ": its owner has closed it");
            }
            return new SharedMemory(handle, file);
        } finally {
            Libc.CLOSE.call(file);
        }
    }

    /** The mapping, page-aligned. After {@link #close} every access throws {@link IllegalStateException}. */
    public MemorySegment memory() {
        return memory;
    }

    /** What to tell those that should map it. */
    public Handle handle() {
        return handle;
    }

    /** For the creator: takes the pages of a range now, so that a shortage shows here and not on first touch. */
    public void reserve(long offset, long length) throws IOException {
        reserve(offset, length, (start, size) -> Libc.FALLOCATE.call(descriptor.get(), 0, start, size));
    }

    static void reserve(long offset, long length, LongBinaryOperator fallocate) throws IOException {
        for (long done = 0; done < length; done += RESERVED_AT_ONCE) {
            long result = fallocate.applyAsLong(offset + done, Math.min(RESERVED_AT_ONCE, length - done));
            if (result < 0) {
                throw new IOException("cannot reserve " + length + " bytes: " + Libc.describe(result));
            }
        }
    }

    /**
     * For the creator: gives the pages of a range back to the system, after which it reads as zeros in every process.
     *
     * @return false if the kernel refuses
     */
    public boolean release(long offset, long length) {
        return Libc.FALLOCATE.call(descriptor.get(), PUNCH_HOLE_KEEP_SIZE, offset, length) == 0;
    }

    /** For the creator: gives up the file descriptor, once all that need the memory have opened it. */
    public void seal() {
        int file = descriptor.getAndSet(NO_DESCRIPTOR);
        if (file != NO_DESCRIPTOR) {
            Libc.CLOSE.call(file);
        }
    }

    /** Unmaps the memory. It is safe to repeat, and while other threads access it. */
    @Override
    public void close() {
        seal();
        Arenas.close(arena);
    }

    private static String path(Handle handle) {
        return "/proc/" + handle.pid() + "/fd/" + handle.descriptor();
    }

    private static boolean isFileOf(Handle handle, String link) throws IOException {
        return Files.readSymbolicLink(Path.of(link)).toString().startsWith("/memfd:" + nameOf(handle.token()) + " ");
    }

    private static String nameOf(long token) {
        return "jmca-" + Long.toHexString(token);
    }

    private static long checked(String action, long result) throws IOException {
        if (result < 0) {
            throw new IOException("cannot " + action + ": " + Libc.describe(result));
        }
        return result;
    }
}
