package org.jmca.shmem;

/**
 * The winner of {@link Team#minAt} or {@link Team#maxAt}.
 *
 * @param value the least or greatest value
 * @param index the index that was passed with it
 * @param rank the member that passed both
 */
public record Extreme(double value, long index, int rank) {}
