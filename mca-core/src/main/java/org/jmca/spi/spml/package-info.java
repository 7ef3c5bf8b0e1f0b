/**
 * The spml framework: puts, gets and messages. Besides the services of {@link org.jmca.spi.job}, a component's {@code
 * init} gets the {@link org.jmca.spi.btl.Network}, the {@link org.jmca.spi.amo.Atomics}, and a {@link
 * org.jmca.spi.spml.ByteMessages.Factory}, which can do its messages for it.
 */
package org.jmca.spi.spml;
