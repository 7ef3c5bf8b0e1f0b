package org.jmca.shmem;

import org.jspecify.annotations.Nullable;

/**
 * What each PE of a job runs in {@link Shmem#call(Task)}.
 *
 * @param <R> the type of its result
 */
@FunctionalInterface
public interface Task<R extends @Nullable Object> {
    /** Runs this PE's part, and returns its result. Whatever it throws fails the job. */
    R call(Shmem shmem) throws Exception;
}
