/**
 * The protocol kit: the parts that every protocol above the transports needs, so that it only has to define its own
 * messages.
 *
 * <ul>
 *   <li>{@link org.jmca.spi.protocol.Lanes} lets {@code fence} and {@code quiet} cover operations that get no reply of
 *       their own, and carries a target's refusal back to their origin.
 *   <li>{@link org.jmca.spi.protocol.RequestPool} and {@link org.jmca.spi.protocol.Request} match replies and
 *       completions to the calls that wait for them, without allocation.
 *   <li>{@link org.jmca.spi.protocol.CreditWindow} and {@link org.jmca.spi.protocol.CreditLedger} are the two ends of
 *       credit-based flow control.
 *   <li>{@link org.jmca.spi.protocol.PeerTable} holds state for each peer, made on first use.
 * </ul>
 */
package org.jmca.spi.protocol;
