/**
 * The btl framework: moving bytes to a peer. Besides the services of {@link org.jmca.spi.job}, a transport's {@code
 * init} gets the {@link org.jmca.spi.btl.Receiver} for all that arrives, and {@link org.jmca.spi.sbgp.PortPairs}.
 * Protocols use transports through the {@link org.jmca.spi.btl.Network}.
 *
 * <p>An <em>active message</em> is a tag, four words and a payload. Messages from one PE to another arrive once, whole
 * and in the order in which they were accepted. A receiver takes every message at once, so a full transport always
 * drains.
 */
package org.jmca.spi.btl;
