/**
 * The btl framework: moving bytes to a peer. Besides the services of {@link org.jmca.spi.job}, a transport's {@code
 * init} gets the {@link org.jmca.spi.btl.Receiver} for all that arrives, and {@link org.jmca.spi.sbgp.PortPairs}.
 * Protocols use transports through the {@link org.jmca.spi.btl.Network}.
 *
 * <p>An <em>active message</em> is a tag, four words and a payload. Messages from one PE to another arrive once, whole
 * and in the order in which they were accepted. A receiver takes every message at once, so a full transport always
 * drains.
 *
 * <p>The layers above trust a message's source, and give it access to all symmetric memory. So a transport must have
 * each peer prove that it knows {@link org.jmca.spi.job.Job#secret} before it delivers anything from that peer.
 */
package org.jmca.spi.btl;
