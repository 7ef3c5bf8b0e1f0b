package org.jmca.shmem;

/** What each PE of a job runs. */
@FunctionalInterface
public interface Program {
    /** Runs this PE's part. Whatever it throws ends the job. */
    void run(Shmem shmem) throws Exception;
}
