package org.jmca.btl.tcp.socket;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.Stream;
import org.jmca.spi.job.Segment;
import org.jspecify.annotations.Nullable;

/** The files behind the symmetric heap, from which the kernel can send without a copy. Any thread may use it. */
public final class HeapFiles {
    /** One segment's file, and where that is mapped. */
    record File(int id, long address, long size, long descriptor) {}

    /** Keeps a descriptor from being closed, and given to another file, under a call that uses it. */
    private final StampedLock inUse = new StampedLock();

    private volatile File[] files = {};

    /** In progress context. */
    public void add(Segment segment) {
        MemorySegment memory = segment.shared().memory();
        long descriptor = segment.shared().handle().descriptor();
        File[] more = Arrays.copyOf(files, files.length + 1);
        more[more.length - 1] = new File(segment.id(), memory.address(), memory.byteSize(), descriptor);
        files = more;
    }

    /** In progress context. */
    public void remove(Segment segment) {
        long stamp = inUse.writeLock();
        files = Stream.of(files).filter(file -> file.id != segment.id()).toArray(File[]::new);
        inUse.unlockWrite(stamp);
    }

    public boolean holds(MemorySegment memory, long offset, int length) {
        return memory.isNative() && find(memory.address() + offset, length) != null;
    }

    /**
     * Returns the file of memory that it {@link #holds}, which stays open until {@link #release}.
     *
     * @throws IllegalStateException if the memory has been freed since
     */
    File acquire(MemorySegment memory, long offset, int length) {
        inUse.asReadLock().lock();
        File file = find(memory.address() + offset, length);
        if (file == null || !memory.scope().isAlive()) {
            release();
            throw new IllegalStateException("the memory has been freed");
        }
        return file;
    }

    void release() {
        inUse.asReadLock().unlock();
    }

    private @Nullable File find(long address, int length) {
        for (File file : files) {
            long offset = address - file.address;
            if (offset >= 0 && offset <= file.size - length) {
                return file;
            }
        }
        return null;
    }
}
