/**
 * The queue behind {@link org.jmca.shmem.SymmetricLock}. {@link org.jmca.core.lock.QueueLock} is the algorithm, and
 * {@link org.jmca.core.lock.LockPlaces} carries its messages.
 */
package org.jmca.core.lock;
