/**
 * The amo framework: atomic memory operations. Besides the services of {@link org.jmca.spi.job}, a component's {@code
 * init} gets the {@link org.jmca.spi.btl.Network}.
 */
package org.jmca.spi.amo;
