/**
 * Jobs whose PEs are threads of this JVM, for unit tests and debuggers. Start with {@link org.jmca.testkit.TestJob}; a
 * {@link org.jmca.testkit.Fabric} makes the network between its hosts as awkward as the SPI allows.
 */
package org.jmca.testkit;
