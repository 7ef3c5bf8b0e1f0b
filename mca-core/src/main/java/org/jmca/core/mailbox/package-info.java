/**
 * The protocol behind {@link org.jmca.shmem.LongMailbox} and {@link org.jmca.shmem.Mailbox}. An item becomes a record
 * of words in a {@code Batch}. A batch goes from an {@code Outbox} to a neighbour's {@code Inbox}, where the mailbox's
 * own thread handles its records or relays them. {@link org.jmca.core.mailbox.MailboxEngine} drives all this.
 *
 * <p>It has a channel of its own, and no pml space: batches need no matching, and arrive straight in pooled arrays.
 */
package org.jmca.core.mailbox;
