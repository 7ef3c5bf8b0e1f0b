package org.jmca.shmem;

/**
 * What a receive or a probe has found.
 *
 * @param rank the sender's rank in the team
 * @param count the number of elements in the message
 */
public record Status(int rank, int tag, long count) {}
