/**
 * The services that core gives to components of every framework, through {@link org.jmca.component.Context#get}.
 *
 * <p>In {@code open} there is the {@link org.jmca.spi.job.Card}. In {@code init} there are {@link
 * org.jmca.spi.job.Job}, {@link org.jmca.spi.job.JobMap}, {@link org.jmca.spi.job.Progress}, {@link
 * org.jmca.spi.job.Heap} and {@link org.jmca.spi.job.Ordering}, and above the transports {@link
 * org.jmca.spi.job.ClosingPeers}. No message moves until every {@code init} has returned, so an {@code init} must not
 * wait for a peer.
 *
 * <h2>Threads</h2>
 *
 * Any thread may call a module at any time, virtual threads too, unless a method says otherwise. <em>Progress
 * context</em> means holding the PE's one progress lock: transports are polled there, and so message handlers,
 * completions and progress tasks run there, one at a time. Code in progress context never waits and never runs
 * application code. Locks are taken in the order progress lock, protocol's lock, transport's lock, and no lock that
 * progress context needs is held while waiting.
 */
package org.jmca.spi.job;
