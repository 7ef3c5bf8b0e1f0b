package org.jmca.spi.job;

/**
 * One piece of this PE's symmetric heap, as transports see it.
 *
 * @param id the same on every PE, below {@link Heap#MAX_SEGMENTS}
 * @param shared its memory, which core owns
 */
public record Segment(int id, SharedMemory shared) {}
