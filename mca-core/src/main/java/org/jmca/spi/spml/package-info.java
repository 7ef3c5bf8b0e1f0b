/**
 * The spml framework: puts, gets and messages. Besides the services of {@link org.jmca.spi.job}, a component's {@code
 * init} gets the {@link org.jmca.spi.btl.Network} and the {@link org.jmca.spi.amo.Atomics}.
 */
package org.jmca.spi.spml;
