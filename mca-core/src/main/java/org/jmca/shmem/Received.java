package org.jmca.shmem;

/**
 * A message together with its contents.
 *
 * @param rank the sender's rank in the team
 * @param <T> the type of the contents
 */
public record Received<T>(int rank, int tag, T value) {}
