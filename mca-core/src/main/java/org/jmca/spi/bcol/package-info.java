/**
 * The bcol framework: the steps of collectives, on one level of a team. Besides the services of {@link
 * org.jmca.spi.job}, a component's {@code init} gets the {@link org.jmca.spi.btl.Network}, the {@link
 * org.jmca.spi.amo.Atomics} and the {@link org.jmca.spi.spml.Transfers}.
 */
package org.jmca.spi.bcol;
