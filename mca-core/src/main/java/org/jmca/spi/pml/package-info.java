/**
 * The pml framework: tagged messages between two PEs. A component matches messages with receives and moves their data,
 * and never waits. Core does the waiting, and so owns interrupts, timeouts, futures and the search for deadlocks.
 * Besides the services of {@link org.jmca.spi.job}, a component's {@code init} gets the {@link
 * org.jmca.spi.btl.Network}.
 *
 * <p>Matching is MPI's, by context, source and tag. Of two messages from one sender that fit a receive, the earlier is
 * taken; of two receives that fit a message, the earlier gets it. A message whose receive is posted arrives with no
 * further call on either side, however many unmatched ones lie before it.
 */
package org.jmca.spi.pml;
