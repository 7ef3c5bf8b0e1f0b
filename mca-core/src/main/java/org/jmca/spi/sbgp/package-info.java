/**
 * The sbgp framework: the levels of a team's collectives. A component's {@code init} gets the services of {@link
 * org.jmca.spi.job}, and its module is a pure function of the {@link org.jmca.spi.job.JobMap}.
 */
package org.jmca.spi.sbgp;
